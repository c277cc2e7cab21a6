package main

import (
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/go/ssa"

	"github.com/passtime/passtime/registry"
	"github.com/passtime/passtime/stack"
)

// maxErrors keeps one broken import from burying its own message.
const maxErrors = 10

// A loader takes packages from their names to SSA, one stage after another.
type loader struct {
	stages  *registry.Group
	span    stack.Span // what the workers attach to
	workers int

	fset     *token.FileSet
	packages []*packages.Package // dependencies first
}

// load returns the functions of the packages that match patterns, and of all
// that they import. It asks go/packages only for a list, since a stage can be
// timed only if gopt runs it.
func load(ctx context.Context, stages *registry.Group, patterns []string, workers int) (*module, error) {
	name := strings.Join(patterns, " ")
	l := &loader{stages: stages, workers: workers, fset: token.NewFileSet()}
	l.span = stages.Timer("load").Start().Detail(name)
	defer l.span.End()

	if err := l.list(ctx, name, patterns); err != nil {
		return nil, err
	}
	if err := l.stage(ctx, "parse", anyOrder, l.parse); err != nil {
		return nil, err
	}
	if err := l.stage(ctx, "typecheck", importsFirst, l.typecheck); err != nil {
		return nil, err
	}
	// Creating a package's members is not safe alongside anything else.
	prog := ssa.NewProgram(l.fset, 0)
	create := stages.Timer("create-ssa")
	for _, p := range l.packages {
		span := create.Start().Detail(p.PkgPath).Size(sourceBytes(p))
		prog.CreatePackage(p.Types, p.Syntax, p.TypesInfo, true)
		span.End()
	}
	err := l.stage(ctx, "build-ssa", anyOrder, func(p *packages.Package) error {
		prog.Package(p.Types).Build()
		return nil
	})
	if err != nil {
		return nil, err
	}
	return newModule(name, prog, l.packages), nil
}

func (l *loader) list(ctx context.Context, name string, patterns []string) error {
	defer l.stages.Timer("list").Start().Detail(name).End()
	roots, err := packages.Load(&packages.Config{
		Context: ctx,
		// CompiledGoFiles are the files as cgo rewrote them.
		Mode: packages.NeedName | packages.NeedCompiledGoFiles | packages.NeedImports | packages.NeedDeps |
			packages.NeedTypesSizes | packages.NeedModule,
		// With PGO, a package is listed once for each profile that applies to it.
		BuildFlags: []string{"-p=" + strconv.Itoa(l.workers), "-pgo=off"},
	}, patterns...)
	if err != nil {
		return fmt.Errorf("listing %s: %w", name, err)
	}
	var errs []error
	for p := range packages.Postorder(roots) {
		for _, e := range p.Errors {
			where := ""
			if e.Pos != "" && e.Pos != "-" {
				where = e.Pos + ": "
			}
			errs = append(errs, fmt.Errorf("package %s: %s%s", p.ID, where, e.Msg))
		}
		// A folder with nothing but tests is listed too.
		if len(p.CompiledGoFiles) > 0 || p.PkgPath == "unsafe" {
			l.packages = append(l.packages, p)
		}
	}
	if len(errs) == 0 && len(l.packages) == 0 {
		return fmt.Errorf("no packages with Go files match %s", name)
	}
	return joinErrors(errs)
}

type order bool

const (
	anyOrder     order = false
	importsFirst order = true
)

// stage times work on every package, with at most l.workers at once. With
// importsFirst, a package whose import failed is left out.
func (l *loader) stage(ctx context.Context, name string, order order, work func(*packages.Package) error) error {
	type job struct {
		done chan struct{}
		ok   bool
	}
	jobs := make(map[*packages.Package]*job, len(l.packages))
	for _, p := range l.packages {
		jobs[p] = &job{done: make(chan struct{})}
	}
	timer := l.stages.Timer(name)
	slots := make(chan struct{}, min(l.workers, len(l.packages)))
	run := func(p *packages.Package) error {
		defer close(jobs[p].done)
		for _, imported := range p.Imports {
			if j := jobs[imported]; j != nil && order == importsFirst {
				<-j.done
				if !j.ok {
					return nil
				}
			}
		}
		slots <- struct{}{}
		defer func() { <-slots }()
		if ctx.Err() != nil {
			return nil
		}
		// Only a goroutine with a slot has a span, so queueing is not work.
		defer l.span.Attach().End()
		span := timer.Start().Detail(p.PkgPath)
		defer span.End()
		if err := work(p); err != nil {
			return fmt.Errorf("package %s: %w", p.PkgPath, err)
		}
		span.Size(sourceBytes(p)) // which parsing has to tell first
		jobs[p].ok = true
		return nil
	}
	errs := make([]error, len(l.packages))
	l.span.Wait(func() {
		var wg sync.WaitGroup
		for i, p := range l.packages {
			wg.Go(func() { errs[i] = run(p) })
		}
		wg.Wait()
	})
	if err := ctx.Err(); err != nil {
		return err
	}
	return joinErrors(errs)
}

func sourceBytes(p *packages.Package) (n int) {
	for _, file := range p.Syntax {
		n += int(file.FileEnd - file.FileStart)
	}
	return n
}

func (l *loader) parse(p *packages.Package) error {
	if p.PkgPath == "unsafe" {
		return nil // its source is only documentation
	}
	var errs []error
	for _, name := range p.CompiledGoFiles {
		file, err := parser.ParseFile(l.fset, name, nil, parser.SkipObjectResolution)
		p.Syntax, errs = append(p.Syntax, file), append(errs, err)
	}
	return joinErrors(errs)
}

func (l *loader) typecheck(p *packages.Package) error {
	if p.PkgPath == "unsafe" {
		p.Types = types.Unsafe
		return nil
	}
	var errs []error
	config := types.Config{Importer: importer{p}, Sizes: p.TypesSizes, Error: func(err error) { errs = append(errs, err) }}
	if p.Module != nil && p.Module.GoVersion != "" {
		config.GoVersion = "go" + p.Module.GoVersion
	}
	p.TypesInfo = &types.Info{
		Types:        make(map[ast.Expr]types.TypeAndValue),
		Defs:         make(map[*ast.Ident]types.Object),
		Uses:         make(map[*ast.Ident]types.Object),
		Implicits:    make(map[ast.Node]types.Object),
		Instances:    make(map[*ast.Ident]types.Instance),
		Scopes:       make(map[ast.Node]*types.Scope),
		Selections:   make(map[*ast.SelectorExpr]*types.Selection),
		FileVersions: make(map[*ast.File]string),
	}
	var first error
	p.Types, first = config.Check(p.PkgPath, l.fset, p.Syntax, p.TypesInfo)
	if len(errs) == 0 {
		return first
	}
	return joinErrors(errs)
}

// An importer resolves paths as one package spells them, which for a vendored
// package is not its PkgPath.
type importer struct{ from *packages.Package }

func (i importer) Import(path string) (*types.Package, error) {
	if p := i.from.Imports[path]; p != nil && p.Types != nil {
		return p.Types, nil
	}
	return nil, errors.New("the go command did not list it")
}

// joinErrors is errors.Join for at most maxErrors errors.
func joinErrors(errs []error) error {
	errs = slices.DeleteFunc(errs, func(err error) bool { return err == nil })
	if more := len(errs) - maxErrors; more > 0 {
		errs = append(errs[:maxErrors], fmt.Errorf("and %d more errors", more))
	}
	return errors.Join(errs...)
}
