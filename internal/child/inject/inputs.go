package inject

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"golang.org/x/tools/go/gcexportdata"
)

// An input is the string that says what a call works on: a parameter, or a field of one.
type input struct {
	parameter
	// selector is "" or such as ".Name". pointers has those on the way to it that must not be nil, where "" is the parameter.
	selector string
	pointers []string
}

// A parameter is one of a function's, or its receiver.
type parameter struct {
	list  *ast.FieldList
	field *ast.Field
	name  *ast.Ident // or nil
}

// assignment returns the statement that reads the input. It calls nothing, so a String method does not count.
func (in *input) assignment(parameter string) string {
	statement := fmt.Sprintf("%s = %s.Text(%s%s)", inputName, recorderName, parameter, in.selector)
	if len(in.pointers) == 0 {
		return statement
	}
	var conditions []string
	for _, pointer := range in.pointers {
		conditions = append(conditions, parameter+pointer+" != nil")
	}
	return fmt.Sprintf("if %s { %s }", strings.Join(conditions, " && "), statement)
}

// checked has the types of some packages' declarations.
type checked struct {
	info     types.Info
	packages map[*goPackage]*types.Package
}

// checkTypes finds the types in the packages of the functions. It goes on past errors, which are the compiler's to report.
func (ch *change) checkTypes(fileSet *token.FileSet, files []*sourceFile, functions []*function) (*checked, error) {
	c := &checked{types.Info{Types: map[ast.Expr]types.TypeAndValue{}}, map[*goPackage]*types.Package{}}
	needsBodies := map[*goPackage]bool{}
	imports := map[string]bool{}
	for _, f := range functions {
		needsBodies[f.file.of] = needsBodies[f.file.of] || f.isLiteral
		for _, path := range f.file.of.Imports {
			imports[path] = true
		}
	}
	delete(imports, "C")
	from := &exports{fileSet: fileSet, files: map[string]string{}, read: map[string]*types.Package{}}
	if len(imports) > 0 {
		// This compiles them, which the build would have to.
		args := slices.AppendSeq([]string{"-e", "-export", "-json=ImportPath,Export"}, maps.Keys(imports))
		compiled, err := list[goPackage](ch.command, args...)
		if err != nil {
			return nil, err
		}
		for _, p := range compiled {
			from.files[p.ImportPath] = p.Export
		}
	}
	for p, bodies := range needsBodies {
		var syntax []*ast.File
		for _, file := range files {
			if file.of == p {
				syntax = append(syntax, file.syntax)
			}
		}
		config := types.Config{Importer: from, IgnoreFuncBodies: !bodies, FakeImportC: true, Error: func(error) {}}
		c.packages[p], _ = config.Check(p.ImportPath, fileSet, syntax, &c.info)
	}
	return c, from.unreadable
}

// exports imports packages from what the compiler wrote.
type exports struct {
	fileSet    *token.FileSet
	files      map[string]string
	read       map[string]*types.Package
	unreadable error
}

func (e *exports) Import(path string) (*types.Package, error) {
	if path == "unsafe" {
		return types.Unsafe, nil
	}
	if p := e.read[path]; p != nil && p.Complete() {
		return p, nil
	}
	file, err := os.ReadFile(e.files[path])
	if err != nil {
		return nil, err // it does not compile
	}
	var data io.Reader = bytes.NewReader(file)
	if bytes.HasPrefix(file, []byte("!<arch>")) {
		data, err = gcexportdata.NewReader(data) //nolint:staticcheck // before Go 1.28, go list gives archives
	}
	var p *types.Package
	if err == nil {
		p, err = gcexportdata.Read(data, e.fileSet, e.read, path)
	}
	if err != nil {
		e.unreadable = fmt.Errorf("-pass cannot read the types that this Go gives %s. Update passtime, or leave out -pass", path)
	}
	return p, err
}

// inputOf returns the first parameter that is a string or else, of the receiver or the first parameter that has one,
// the string field Name, Path or Filename. It returns nil if there is none.
func (c *checked) inputOf(f *function) *input {
	parameters := parametersOf(f.signature.Params)
	for _, p := range parameters {
		if isString(c.typeOf(p)) {
			return &input{parameter: p}
		}
	}
	for _, p := range append(parametersOf(f.receiver), parameters...) {
		for _, name := range [...]string{"Name", "Path", "Filename"} {
			if in := fieldInput(c.typeOf(p), name, c.packages[f.file.of]); in != nil {
				in.parameter = p
				return in
			}
		}
	}
	return nil
}

func parametersOf(list *ast.FieldList) (all []parameter) {
	if list == nil {
		return nil
	}
	for _, field := range list.List {
		if len(field.Names) == 0 {
			all = append(all, parameter{list, field, nil})
		}
		for _, name := range field.Names {
			all = append(all, parameter{list, field, name})
		}
	}
	return all
}

func (c *checked) typeOf(p parameter) types.Type {
	if t := c.info.TypeOf(p.field.Type); t != nil {
		return t
	}
	return types.Typ[types.Invalid]
}

func isString(t types.Type) bool {
	basic, isBasic := t.Underlying().(*types.Basic)
	return isBasic && basic.Kind() == types.String
}

// fieldInput returns the way to a string field, which may be promoted, or nil unless a package can take it safely.
func fieldInput(t types.Type, name string, from *types.Package) *input {
	found, way, _ := types.LookupFieldOrMethod(t, true, from, name)
	if field, isField := found.(*types.Var); !isField || !isString(field.Type()) {
		return nil
	}
	in := &input{selector: "." + name}
	reached := ""
	nameable := true
	for _, index := range way {
		if pointer, isPointer := t.Underlying().(*types.Pointer); isPointer {
			if !nameable {
				return nil
			}
			in.pointers = append(in.pointers, reached)
			t = pointer.Elem()
		}
		fields, isStruct := t.Underlying().(*types.Struct)
		if !isStruct {
			return nil
		}
		field := fields.Field(index)
		nameable = nameable && (field.Exported() || field.Pkg() == from)
		reached += "." + field.Name()
		t = field.Type()
	}
	return in
}
