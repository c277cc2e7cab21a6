package chrometrace

import (
	"bytes"
	"path"
	"strings"
)

// A pathCleaner remembers the clean form of paths, which a trace repeats often.
type pathCleaner struct {
	known map[string]string
	out   []byte
}

func cleanPaths() respeller { return (&pathCleaner{known: map[string]string{}}).clean }

// clean gives one spelling to the paths in one of clang's details: all of a
// Source's, and elsewhere those in locations such as "<lib/../a.h:3:14, col:20>".
//
// A trace does not say where the compiler ran, so this goes by the text alone.
func (c *pathCleaner) clean(name string, detail []byte) []byte {
	if !untidy(detail) {
		return nil
	}
	c.out = c.out[:0]
	if name == sourceName {
		c.addPath(detail)
		return c.out
	}
	for end := lineAndColumn(detail); end >= 0; end = lineAndColumn(detail) {
		start := pathStart(detail[:end])
		c.out = append(c.out, detail[:start]...)
		c.addPath(detail[start:end])
		c.out = append(c.out, ':')
		detail = detail[end+1:]
	}
	c.out = append(c.out, detail...)
	return c.out
}

func (c *pathCleaner) addPath(p []byte) {
	clean, ok := c.known[string(p)]
	if !ok {
		clean = cleanPath(p)
		c.known[string(p)] = clean
	}
	c.out = append(c.out, clean...)
}

func untidy(detail []byte) bool {
	if bytes.IndexByte(detail, '\\') >= 0 {
		return true
	}
	return bytes.IndexByte(detail, '/') >= 0 &&
		(bytes.Contains(detail, []byte("./")) || bytes.Contains(detail, []byte("//")) || hasLowerDrive(detail))
}

// pathStart finds the start of the path that ends s. A path may hold spaces, so it
// goes by what clang puts before one.
func pathStart(s []byte) int {
	for i := len(s); i > 0; i-- {
		switch s[i-1] {
		case '<':
			return i
		case '=', ' ':
			before := s[:i]
			if bytes.HasSuffix(before, []byte("<Spelling=")) || bytes.HasSuffix(before, []byte(", ")) ||
				bytes.HasSuffix(before, []byte(" at ")) {
				return i
			}
		}
	}
	return 0
}

// lineAndColumn returns the index of the first ":LINE:COLUMN", or -1.
func lineAndColumn(s []byte) int {
	for i := 0; ; i++ {
		next := bytes.IndexByte(s[i:], ':')
		if next < 0 {
			return -1
		}
		i += next
		end := i + 1
		for end < len(s) && s[end]-'0' <= 9 {
			end++
		}
		if end > i+1 && end+1 < len(s) && s[end] == ':' && s[end+1]-'0' <= 9 {
			return i
		}
	}
}

func hasLowerDrive(p []byte) bool {
	return len(p) > 2 && p[0]-'a' < 26 && p[1] == ':' && (p[2] == '/' || p[2] == '\\')
}

func cleanPath(p []byte) string {
	if !untidy(p) {
		return string(p)
	}
	slashed := strings.ReplaceAll(string(p), `\`, "/")
	switch {
	case hasLowerDrive(p):
		return strings.ToUpper(slashed[:2]) + path.Clean(slashed[2:])
	case strings.HasPrefix(slashed, "//") && !strings.HasPrefix(slashed, "///"): // the name of a server follows
		return "/" + path.Clean(slashed)
	}
	return path.Clean(slashed)
}
