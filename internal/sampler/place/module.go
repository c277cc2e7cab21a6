package place

import (
	"slices"
	"strings"
)

// An Origin says where a function's source comes from. That tells whether the program's author can change it.
type Origin struct {
	library bool
	// download is the folder of its module, if the go command fetched that.
	download string
}

// standardFolders are the first elements of the paths of the standard library's packages. A module's path need
// not have a dot in it, and with -trimpath no file name tells the two apart.
var standardFolders = strings.Fields(`archive bufio bytes cmp compress container context crypto database debug embed encoding errors
	expvar flag fmt go hash html image index internal io iter log maps math mime net os path plugin reflect regexp runtime simd
	slices sort strconv strings structs sync syscall testing text time unicode unique unsafe uuid vendor weak`)

// OriginOf returns that of a function which is in a file.
func OriginOf(function, file string) Origin {
	plain, _, _ := strings.Cut(function, "[")
	folder, _, isNested := strings.Cut(plain, "/")
	if !isNested {
		folder, _, _ = strings.Cut(plain, ".")
	}
	generated := !strings.HasSuffix(file, ".go") || strings.HasSuffix(file, "_testmain.go") ||
		strings.Contains(function, ".gowrap") || strings.Contains(function, ".deferwrap")
	vendored := strings.Contains("/"+file, "/vendor/")
	o := Origin{library: generated || vendored || slices.Contains(standardFolders, folder) || kindOf(function, file) != programs}
	if module, _, isVersioned := strings.Cut(file, "@v"); isVersioned {
		o.download = module
	}
	return o
}

// A MainModule is the module of a program's main package, as far as its call stacks have shown that.
// The zero value is one that was built from a checkout.
type MainModule struct{ download string }

// Notice takes each function that the program is seen to run.
func (m *MainModule) Notice(function string, o Origin) {
	if strings.HasPrefix(function, "main.") && !o.library && m.download == "" {
		m.download = o.download
	}
}

// Has reports whether a function is the program's own. So is one of any module that is read from a checkout.
func (m *MainModule) Has(o Origin) bool {
	return !o.library && (o.download == "" || o.download == m.download)
}

// depthOf returns how many of the program's own functions lead to one on a call stack, itself included, or 0 if it is not such.
func (s *Symbols) depthOf(target *function, stack CallStack) (depth int) {
	if !s.module.Has(target.origin) {
		return 0
	}
	for _, f := range stack.frames {
		if s.module.Has(f.origin) {
			depth++
		}
		if f.function == target {
			return depth
		}
	}
	return 0
}

// innermostOwn returns the innermost of the program's own functions on a call stack, or nil.
func (s *Symbols) innermostOwn(stack CallStack) *function {
	for _, f := range slices.Backward(stack.frames) {
		if s.module.Has(f.origin) {
			return f.function
		}
	}
	return nil
}
