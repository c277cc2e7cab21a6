package gocompile

import (
	"bytes"
	"path"
	"regexp"
	"strings"
)

// homes finds the package that declares a generic function. Each package that instantiates one
// compiles it, so the line "# package" does not say, but the folder in its position does. Which
// package a folder holds is learned from the functions that are not generic, and those may come later.
type homes struct {
	packageIn map[string]string // by folder
	folderOf  map[string]string // by package
	located   string            // the last package whose folder was found
}

// unresolved begins and divides the detail of a generic function: the folder, who instantiated it, and its name.
const unresolved = "\x00"

var (
	positionRE = regexp.MustCompile(`(?:^|\s)(\S+\.go):\d+(?::\d+)?:$`)
	// versionRE and capitalRE match what the module cache adds to an import path.
	versionRE = regexp.MustCompile(`@v[^/]*`)
	capitalRE = regexp.MustCompile(`![a-z]`)
)

// isGeneric reports whether a name such as F[int] or (*T[int]).M is that of an instance, and not of
// a closure that was inlined from one.
func isGeneric(function []byte) bool {
	bracket := bytes.IndexByte(function, '[')
	return bracket > 0 && bytes.IndexByte(function[:bracket], '.') < 0
}

// fileOf returns the file of a position, with slashes, or "".
func fileOf(position []byte) string {
	m := positionRE.FindSubmatch(position)
	if m == nil {
		return ""
	}
	return strings.ReplaceAll(string(m[1]), `\`, "/")
}

// qualify appends the detail of a function that was compiled for pkg.
func (h *homes) qualify(detail []byte, pkg string, position, function []byte) []byte {
	switch {
	case pkg == "":
		return append(detail, function...)
	case isGeneric(function):
		if file := fileOf(position); file != "" {
			detail = append(detail, unresolved+path.Dir(file)+unresolved+pkg+unresolved...)
			return append(detail, function...)
		}
	case pkg != h.located && !bytes.Contains(function, []byte(".func")):
		h.locate(pkg, fileOf(position))
	}
	detail = append(append(detail, pkg...), '.')
	return append(detail, function...)
}

func (h *homes) locate(pkg, file string) {
	if file == "" || strings.HasPrefix(path.Base(file), "_") { // cgo's files and a test's main are elsewhere
		return
	}
	if h.packageIn == nil {
		h.packageIn = map[string]string{}
		h.folderOf = map[string]string{}
	}
	h.located = pkg
	h.folderOf[pkg] = path.Dir(file)
	if h.packageIn[path.Dir(file)] == "" || !strings.HasSuffix(pkg, "_test") {
		h.packageIn[path.Dir(file)] = pkg
	}
}

// Resolve returns a detail as it is shown.
func (h *homes) Resolve(detail string) string {
	parts := strings.SplitN(detail, unresolved, 4)
	if len(parts) < 4 || parts[0] != "" {
		return detail
	}
	return h.packageOf(parts[1], parts[2]) + "." + parts[3]
}

// packageOf returns the package in a folder, or failing that the folder.
func (h *homes) packageOf(folder, user string) string {
	own, known := h.folderOf[user]
	user = strings.TrimSuffix(user, "_test")
	if pkg := h.packageIn[folder]; pkg != "" {
		return pkg
	}
	if versionRE.MatchString(folder) {
		cached := capitalRE.ReplaceAllStringFunc(after(folder, "/pkg/mod/"), func(s string) string { return strings.ToUpper(s[1:]) })
		return after(versionRE.ReplaceAllString(cached, ""), "golang.org/toolchain/src/")
	}
	if strings.HasPrefix(folder, "vendor/") {
		return after(folder, "vendor/")
	}
	// Within a module, folders and packages lie alike.
	for pkg := user; known; pkg, own = path.Dir(pkg), path.Dir(own) {
		if rest, ok := strings.CutPrefix(folder+"/", own+"/"); ok {
			return path.Join(pkg, rest)
		}
		if own == "." && !isAbsolute(folder) && pkg != "." {
			return path.Join(pkg, folder)
		}
		known = path.Base(pkg) == path.Base(own) && own != "."
	}
	if !isAbsolute(folder) && (folder == "." || strings.HasSuffix(user, "/"+folder)) {
		return user
	}
	return after(folder, "/src/")
}

func isAbsolute(folder string) bool { return path.IsAbs(folder) || strings.HasPrefix(folder[1:], ":/") }

// after returns what follows the last mark in s, or all of s.
func after(s, mark string) string {
	if at := strings.LastIndex(s, mark); at >= 0 {
		return s[at+len(mark):]
	}
	return s
}
