package chrometrace

import "runtime/debug"

const (
	chunkLength = 1 << 16
	// manyChunks is some 20 MB, which is worth a collection.
	manyChunks = 8
)

// A pile collects values whose number is not known in advance. Growing one slice
// instead would leave up to four times their size behind as garbage.
type pile[T any] struct {
	full [][]T
	last []T
}

func (p *pile[T]) len() int { return len(p.full)*chunkLength + len(p.last) }

func (p *pile[T]) add(v T) {
	if len(p.last) == chunkLength {
		p.full = append(p.full, p.last)
		p.last = make([]T, 0, chunkLength)
	}
	p.last = append(p.last, v)
}

// take empties the pile. The values are valid until the next call of add.
func (p *pile[T]) take() []T {
	all := p.last
	if len(p.full) > 0 {
		all = make([]T, 0, p.len())
		for i, chunk := range p.full {
			// Giving chunks back as they are copied keeps the peak near one copy, not two.
			all = append(all, chunk...)
			p.full[i] = nil
			if (i+1)%manyChunks == 0 {
				debug.FreeOSMemory()
			}
		}
		all = append(all, p.last...)
	}
	p.full = nil
	p.last = p.last[:0]
	return all
}

// emptied returns an empty pile that reuses the memory of p.
func (p *pile[T]) emptied() pile[T] { return pile[T]{last: p.last[:0]} }
