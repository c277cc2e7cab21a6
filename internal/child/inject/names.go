package inject

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A function is one of the user's that has a body.
type function struct {
	// path is its package's import path, or "main", and local the rest of its name as the runtime spells that.
	path, local string
	isLiteral   bool

	file      *sourceFile
	receiver  *ast.FieldList // or nil
	signature *ast.FuncType
	body      *ast.BlockStmt
}

func (f *function) fullName() string  { return f.path + "." + f.local }
func (f *function) shortName() string { return path.Base(f.path) + "." + f.local }

// functionsOf returns those of a file.
func functionsOf(file *sourceFile, importPath string) (all []*function) {
	for _, declared := range file.syntax.Decls {
		d, isFunction := declared.(*ast.FuncDecl)
		if !isFunction || d.Body == nil || d.Name.Name == "_" {
			continue
		}
		f := &function{path: importPath, local: localName(d), file: file, receiver: d.Recv, signature: d.Type, body: d.Body}
		all = appendWithLiterals(all, f)
	}
	return all
}

// appendWithLiterals numbers function literals as the compiler does: F.func1, and within that F.func1.1.
func appendWithLiterals(all []*function, outer *function) []*function {
	all = append(all, outer)
	prefix := outer.local + ".func"
	if outer.isLiteral {
		prefix = outer.local + "."
	}
	count := 0
	ast.Inspect(outer.body, func(n ast.Node) bool {
		literal, isLiteral := n.(*ast.FuncLit)
		if isLiteral {
			count++
			all = appendWithLiterals(all, &function{
				path: outer.path, local: prefix + strconv.Itoa(count), isLiteral: true,
				file: outer.file, signature: literal.Type, body: literal.Body,
			})
		}
		return !isLiteral
	})
	return all
}

const typeArguments = "[...]"

func localName(d *ast.FuncDecl) string {
	name := d.Name.Name
	if d.Type.TypeParams != nil {
		name += typeArguments
	}
	if d.Recv == nil || len(d.Recv.List) == 0 {
		return name
	}
	return receiverName(d.Recv.List[0].Type) + "." + name
}

func receiverName(t ast.Expr) string {
	switch t := ast.Unparen(t).(type) {
	case *ast.StarExpr:
		return "(*" + receiverName(t.X) + ")"
	case *ast.IndexExpr:
		return receiverName(t.X) + typeArguments
	case *ast.IndexListExpr:
		return receiverName(t.X) + typeArguments
	case *ast.Ident:
		return t.Name
	}
	return token.ILLEGAL.String()
}

// A pattern is a value of -pass.
type pattern struct {
	text string
	re   *regexp.Regexp
}

const anyText = `(?:.*)`

var literalRE = regexp.MustCompile(`\.func[\d*]`)

// compilePattern takes a star for any text, except that of a pointer receiver. The import path may lack its first
// elements or be the package's name, and "[...]" may be left out.
func compilePattern(text string) pattern {
	expression := regexp.QuoteMeta(plainName(text))
	expression = strings.NewReplacer(`\(\*\)`, `\(`+anyText+`\)`, `\(\*`, `\(\*`, `\*`, anyText).Replace(expression)
	return pattern{text, regexp.MustCompile(`(^|/)` + expression + `$`)}
}

// plainName leaves out what may be spelled in two ways. The runtime escapes a dot in the last element of a path.
func plainName(name string) string { return respelling.Replace(strings.ToValidUTF8(name, "\uFFFD")) }

var respelling = strings.NewReplacer(typeArguments, "", "%2e", ".")

// matches reports whether f is meant. A function literal is only if the pattern speaks of one.
func (p pattern) matches(f *function) bool {
	if f.isLiteral && !literalRE.MatchString(p.text) {
		return false
	}
	return p.re.MatchString(plainName(f.fullName())) || p.re.MatchString(plainName(f.file.syntax.Name.Name+"."+f.local))
}

// spanNames returns the functions that any pattern matches, each with the name of its span: the pattern itself if that
// spells it out, or else the short name. Two packages' functions never share one.
func spanNames(functions []*function, patterns []pattern) map[*function]string {
	names := map[*function]string{}
	owners := map[string]map[string]bool{}
	for _, f := range functions {
		for _, p := range patterns {
			if !p.matches(f) {
				continue
			}
			name := f.shortName()
			if !strings.Contains(p.re.String(), anyText) {
				name = p.text
			}
			names[f] = name
			if owners[name] == nil {
				owners[name] = map[string]bool{}
			}
			owners[name][f.path] = true
			break
		}
	}
	for f, name := range names {
		if len(owners[name]) > 1 {
			names[f] = f.fullName()
		}
	}
	return names
}

// A match says what became of a pattern in one go command.
type match struct {
	Pattern string
	Found   bool
	Near    []string // if it was not
}

func (p pattern) match(functions []*function) match {
	if slices.ContainsFunc(functions, p.matches) {
		return match{Pattern: p.text, Found: true}
	}
	return match{Pattern: p.text, Near: nearNames(p.text, functions)}
}

// unmatched returns an error for the first pattern that none of the matches found.
func unmatched(patterns []string, matches []match) error {
	for _, text := range patterns {
		found := false
		var near []string
		for _, m := range matches {
			if m.Pattern == text {
				found = found || m.Found
				near = m.Near
			}
		}
		switch {
		case found:
		case len(near) == 0:
			return fmt.Errorf("-pass=%s %w: it needs a command with go run or go test in it, or else passtime build", text, ErrNoMatch)
		default:
			return fmt.Errorf("-pass=%s %w. The nearest are %s", text, ErrNoMatch, strings.Join(near, ", "))
		}
	}
	return nil
}

// nearNames returns the few that are most like a text, in their last word above all.
func nearNames(text string, functions []*function) []string {
	const most = 5
	lastWord := func(name string) string { return name[strings.LastIndex(name, ".")+1:] }
	wanted := strings.ToLower(path.Base(plainName(text)))
	distances := map[string]int{}
	for _, f := range functions {
		if name := strings.ToLower(plainName(f.shortName())); !f.isLiteral || literalRE.MatchString(text) {
			distances[f.shortName()] = editDistance(wanted, name) + 4*editDistance(lastWord(wanted), lastWord(name))
		}
	}
	names := slices.SortedFunc(maps.Keys(distances), func(a, b string) int {
		return cmp.Or(cmp.Compare(distances[a], distances[b]), cmp.Compare(a, b))
	})
	return names[:min(most, len(names))]
}

// editDistance counts the bytes to add, remove or replace.
func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			replaced := diagonal
			if a[i] != b[j] {
				replaced++
			}
			diagonal = row[j+1]
			row[j+1] = min(replaced, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
