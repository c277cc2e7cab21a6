//go:build gc && !purego

package goroutine

import (
	"context"
	"reflect"
	"runtime/pprof"
	"slices"
	"unsafe"
)

// The runtime keeps these available on purpose.

//go:linkname getProfLabel runtime/pprof.runtime_getProfLabel
func getProfLabel() unsafe.Pointer

//go:linkname setProfLabel runtime/pprof.runtime_setProfLabel
func setProfLabel(unsafe.Pointer)

//go:linkname nanotime runtime.nanotime
func nanotime() int64

// Now returns the time by the clock that the runtime stamps its samples with.
func Now() int64 { return nanotime() }

// linked reports whether the runtime's sets are laid out as Labels is. Their type is
// private, and a Go release may change it.
var linked = labelsAgree()

// ReadsLabels reports whether CurrentLabels works.
func ReadsLabels() bool { return linked }

// CurrentLabels returns the calling goroutine's labels, or nil if they cannot be read.
func CurrentLabels() *Labels {
	if !linked {
		return nil
	}
	return (*Labels)(getProfLabel())
}

// SetLabels sets the calling goroutine's labels.
func SetLabels(l *Labels) {
	if linked {
		setProfLabel(unsafe.Pointer(l))
	} else {
		setPublicly(l)
	}
}

// HasLabels reports whether l is the calling goroutine's set. Unlike CurrentLabels, it is
// inlined. Where sets cannot be read, none of the runtime's is a *Labels.
func HasLabels(l *Labels) bool { return getProfLabel() == unsafe.Pointer(l) }

// ReplaceLabels is SetLabels for a caller to whom HasLabels has said true.
func ReplaceLabels(l *Labels) { setProfLabel(unsafe.Pointer(l)) }

// signature lies just past the end of the list. It points back at the set, which no set
// of anyone else's does.
func (t *Tagged[T]) signature() Label {
	return Label{Value: unsafe.String((*byte)(unsafe.Pointer(t)), 1)}
}

// TagOf returns l as a Tagged, or nil if NewLabels did not make it. A program uses only
// one type for T.
func TagOf[T any](l *Labels) *Tagged[T] {
	if l == nil || len(l.list) == cap(l.list) {
		return nil
	}
	if past := l.list[:len(l.list)+1][len(l.list)]; unsafe.StringData(past.Value) != (*byte)(unsafe.Pointer(l)) {
		return nil
	}
	return (*Tagged[T])(unsafe.Pointer(l))
}

// A keySpy learns the key under which package pprof keeps a set in a context.
type keySpy struct {
	context.Context
	key any
}

func (s *keySpy) Value(key any) any {
	s.key = key
	return nil
}

// labelsAgree checks the type before it reads anything through it.
func labelsAgree() bool {
	spy := &keySpy{Context: context.Background()}
	ctx := pprof.WithLabels(spy, pprof.Labels("b", "2", "a", "1"))
	set := reflect.ValueOf(ctx.Value(spy.key))
	if set.Kind() != reflect.Pointer {
		return false
	}
	list := set.Type().Elem()
	for list.Kind() == reflect.Struct && list.NumField() == 1 {
		list = list.Field(0).Type
	}
	if list.Kind() != reflect.Slice || !list.Elem().ConvertibleTo(reflect.TypeFor[Label]()) {
		return false
	}
	defer setProfLabel(getProfLabel())
	pprof.SetGoroutineLabels(ctx)
	return getProfLabel() == set.UnsafePointer() && slices.Equal((*Labels)(getProfLabel()).list, []Label{{"a", "1"}, {"b", "2"}})
}
