package inject

import (
	"bytes"
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
)

// The names that an edit brings into a file.
const (
	recorderName = "_passtime"
	inputName    = "_passtimeInput"
	givenName    = "_passtimeParameter"
)

// A sourceFile is one of the user's, with what is to change in it.
type sourceFile struct {
	of     *goPackage
	path   string
	text   []byte
	syntax *ast.File
	lines  *token.File
	edits  []edit
}

// An edit puts text in place of some bytes. It has no line break.
type edit struct {
	at      token.Pos
	removed int
	text    string
}

// addPasses makes each call of the functions that the patterns name a span.
func (ch *change) addPasses(packages []*goPackage, texts []string) error {
	fileSet := token.NewFileSet()
	files, syntaxErr := ch.parse(fileSet, ch.ownPackages(packages))
	var functions []*function
	for _, file := range files {
		importPath := file.of.ImportPath
		if file.of.Name == "main" && ch.command.Verb() != "test" { // which compiles it as any other package
			importPath = "main"
		}
		functions = append(functions, functionsOf(file, importPath)...)
	}
	var patterns []pattern
	for _, text := range texts {
		p := compilePattern(text)
		patterns = append(patterns, p)
		ch.matches = append(ch.matches, p.match(functions))
	}
	if syntaxErr != nil && unmatched(texts, ch.matches) != nil {
		return errBroken
	}
	names := spanNames(functions, patterns)
	functions = slices.DeleteFunc(functions, func(f *function) bool { return names[f] == "" })
	checked, err := ch.checkTypes(fileSet, files, functions)
	if err != nil {
		return err
	}
	for _, f := range functions {
		f.startSpan(names[f], checked.inputOf(f))
	}
	for _, file := range files {
		if len(file.edits) > 0 {
			imported := fmt.Sprintf("; import %s %q", recorderName, ch.recorder)
			file.edits = append(file.edits, edit{at: file.syntax.Name.End(), text: imported})
			ch.files[file.path] = file.edited()
		}
	}
	return nil
}

// ownPackages returns those of the user's modules, and those that the command names.
func (ch *change) ownPackages(packages []*goPackage) (own []*goPackage) {
	for _, p := range packages {
		switch {
		case p.ForTest != "":
		case !p.DepOnly && ch.command.Verb() == "test":
			own = append(own, p.withTests()...)
		case !p.DepOnly, p.Module != nil && p.Module.Main:
			own = append(own, p)
		}
	}
	return own
}

// parse parses the packages' files, as far as it can.
func (ch *change) parse(fileSet *token.FileSet, packages []*goPackage) (files []*sourceFile, firstErr error) {
	for _, p := range packages {
		for _, path := range p.sources() {
			text, err := ch.read(path)
			if err != nil {
				firstErr = cmp.Or(firstErr, err)
				continue
			}
			syntax, err := parser.ParseFile(fileSet, path, text, parser.SkipObjectResolution)
			firstErr = cmp.Or(firstErr, err)
			if syntax.Package.IsValid() {
				files = append(files, &sourceFile{of: p, path: path, text: text, syntax: syntax, lines: fileSet.File(syntax.Package)})
			}
		}
	}
	return files, firstErr
}

// startSpan adds a statement to the start of the body. It has no function literal, which would renumber the others.
func (f *function) startSpan(name string, input *input) {
	start := fmt.Sprintf("defer %s.Start(%[1]s.Prefix+%q, ", recorderName, name)
	statement := start + `"").End();`
	if input != nil {
		statement = fmt.Sprintf(`{ %s := ""; %s; %s%[1]s).End() };`, inputName, input.assignment(f.nameOf(input)), start)
	}
	f.file.edits = append(f.file.edits, edit{at: f.body.Lbrace + 1, text: statement})
}

// nameOf returns the name of an input's parameter, and gives it one if it has none.
func (f *function) nameOf(in *input) string {
	switch {
	case in.name == nil: // and so all of its list need one
		for _, field := range in.list.List {
			name := "_ "
			if field == in.field {
				name = givenName + " "
			}
			f.file.edits = append(f.file.edits, edit{at: field.Type.Pos(), text: name})
		}
	case in.name.Name == "_":
		f.file.edits = append(f.file.edits, edit{at: in.name.Pos(), removed: len("_"), text: givenName})
	default:
		return in.name.Name
	}
	return givenName
}

// edited returns the file with its edits. A line directive after each keeps the column of what follows.
func (file *sourceFile) edited() []byte {
	slices.SortFunc(file.edits, func(a, b edit) int { return cmp.Compare(a.at, b.at) })
	var out bytes.Buffer
	done := 0
	for _, e := range file.edits {
		offset := file.lines.Offset(e.at)
		out.Write(file.text[done:offset])
		out.WriteString(e.text)
		done = offset + e.removed
		if next := file.lines.Position(file.lines.Pos(done)); next.Column > 0 { // or the file's own directive has given up columns
			fmt.Fprintf(&out, "/*line :%d:%d*/", next.Line, next.Column)
		}
	}
	out.Write(file.text[done:])
	return out.Bytes()
}
