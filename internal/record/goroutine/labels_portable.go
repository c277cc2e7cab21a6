//go:build !gc || purego

package goroutine

// ReadsLabels returns false: the public API can set a goroutine's labels, but not read
// them. So a program's own labels cannot be kept, and nothing is known of those that a
// goroutine inherits.
func ReadsLabels() bool { return false }

// CurrentLabels returns nil.
func CurrentLabels() *Labels { return nil }

// SetLabels sets the calling goroutine's labels.
func SetLabels(l *Labels) { setPublicly(l) }

// HasLabels returns false.
func HasLabels(*Labels) bool { return false }

// ReplaceLabels is SetLabels.
func ReplaceLabels(l *Labels) { setPublicly(l) }

// Now returns 1. Samples have no time in this build.
func Now() int64 { return 1 }

func (t *Tagged[T]) signature() Label { return Label{} }

// TagOf returns nil.
func TagOf[T any](*Labels) *Tagged[T] { return nil }
