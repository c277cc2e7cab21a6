package stacks

// An index is an insert-only hash table. It is here in place of a map because a lookup
// must cost a few cycles.
type index[T any] struct {
	slots []indexSlot[T] // a power of two, at most half full
	count int
}

type indexSlot[T any] struct {
	key   uint64
	value *T
}

func newIndex[T any]() index[T] { return index[T]{slots: make([]indexSlot[T], 8)} }

// Multiplying by the golden ratio spreads a series of numbers evenly.
const golden = 0x9E3779B97F4A7C15

// slot returns where the key is, or would go.
func (x *index[T]) slot(key uint64) *indexSlot[T] {
	for i := int(key * golden >> 34); ; i++ {
		if s := &x.slots[i&(len(x.slots)-1)]; s.key == key || s.value == nil {
			return s
		}
	}
}

// add adds a key that is new.
func (x *index[T]) add(key uint64, value *T) *T {
	x.count++
	if 2*x.count > len(x.slots) {
		old := x.slots
		x.slots = make([]indexSlot[T], 2*len(old))
		for _, s := range old {
			if s.value != nil {
				*x.slot(s.key) = s
			}
		}
	}
	*x.slot(key) = indexSlot[T]{key, value}
	return value
}
