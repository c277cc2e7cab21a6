package output

import (
	"os"
	"path/filepath"
)

// A Path is the value of a flag that names a file. A relative one means the directory in which it
// was given, wherever the program goes later.
type Path struct {
	Given string
	dir   string
}

// NewPath returns a path that is given now.
func NewPath(given string) Path {
	dir, _ := os.Getwd() // without one, the path stays relative
	return Path{given, dir}
}

// String returns the path to open. It keeps a final slash, and leaves "" and "-" as they are.
func (p Path) String() string {
	if p.Given == "" || p.Given == "-" {
		return p.Given
	}
	return p.resolve(p.Given)
}

// resolve does not clean the name, since ".." after a link is not its lexical parent.
func (p Path) resolve(name string) string {
	if p.dir == "" || filepath.IsAbs(name) || filepath.VolumeName(name) != "" || os.IsPathSeparator(name[0]) {
		return name
	}
	return p.dir + string(filepath.Separator) + name
}
