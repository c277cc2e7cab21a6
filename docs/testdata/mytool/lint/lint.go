// Package lint gives the manual's commands something to time.
package lint

import "unicode"

// A File is an input.
type File struct{ Name string }

// Run checks each of the files.
func Run(names []string) (sum uint64) {
	for _, name := range names {
		sum += (&File{name}).lint()
	}
	return sum
}

func (f *File) lint() uint64 {
	x := uint64(unicode.ToUpper(rune(f.Name[0])))
	for range 50_000_000 {
		x ^= x<<13 + x>>7
	}
	return x
}
