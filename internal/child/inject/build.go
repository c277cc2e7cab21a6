package inject

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"

	"github.com/passtime/passtime/internal/child"
	"github.com/passtime/passtime/internal/child/gocmd"
)

// A Builder runs go commands so that their programs record themselves.
type Builder struct {
	Supervisor *child.Supervisor
	// Passes has the values of -pass.
	Passes []string
	// Lenient lets through a pass that matches nothing, as another go command may have it.
	Lenient bool
	// Stdout and Stderr take the go command's output.
	Stdout, Stderr io.Writer

	matches []match
}

// A Refusal says why a program cannot be made to record itself, and what to do about that.
type Refusal struct{ reason error }

func (r *Refusal) Error() string { return "cannot study this program's functions: " + r.reason.Error() }

// ErrNoMatch is wrapped by the error for a pass that matches no function.
var ErrNoMatch = errors.New("matches no function of your module")

// change returns c with the change. The error is errBroken, a *Refusal, or has ErrNoMatch.
func (b *Builder) change(c *gocmd.Command) (*gocmd.Command, error) {
	ch, err := plan(c, b.Passes)
	if err == nil {
		b.matches = ch.matches
		if err := unmatched(b.Passes, ch.matches); err != nil && !b.Lenient {
			return nil, err
		}
		c, err = ch.apply()
	}
	switch {
	case errors.Is(err, errBroken):
		return nil, err
	case err != nil:
		return nil, &Refusal{err}
	}
	return c, nil
}

// doesNotBuild is the refusal for a program that builds only without the change, given the go command's error.
func doesNotBuild(message string) error {
	return &Refusal{fmt.Errorf("it does not build with what passtime adds (%s). Import passtime and add spans instead", message)}
}

// run runs a go command. Unless quiet is nil, that gets its error output, and so does Stderr only if it succeeds.
func (b *Builder) run(c *gocmd.Command, quiet *bytes.Buffer) (child.Result, error) {
	cmd := exec.Command(c.Go, c.Args...)
	cmd.Stdout = b.Stdout
	cmd.Stderr = b.Stderr
	if quiet != nil {
		cmd.Stderr = quiet
	}
	result, err := b.Supervisor.Run(cmd)
	if quiet != nil && result.Status == 0 {
		_, _ = quiet.WriteTo(b.Stderr) // nor would the go command have minded
	}
	return result, err
}

// Program builds that of a go run into the command's folder, and does not start it. It can then be started any number of times.
//
// If it cannot be made to record itself, the error is a *Refusal, and the program is the plain one. If it does not
// build at all, the go command has said why as it always does, the program is nil, and the status is that command's.
func (b *Builder) Program(c *gocmd.Command) (p *gocmd.Program, status int, err error) {
	changed, refusal := b.change(c)
	if errors.Is(refusal, ErrNoMatch) {
		return nil, 0, refusal
	}
	if refusal == nil {
		var messages bytes.Buffer
		p, result, err := b.keep(*changed, &messages)
		if p != nil || err != nil || result.Interrupted {
			return p, result.Status, err
		}
		refusal = doesNotBuild(firstError(messages.String()))
	}
	p, result, err := b.keep(*c, nil)
	if p == nil {
		return nil, result.Status, err
	}
	return p, 0, asRefusal(refusal)
}

// asRefusal is for a program that has been built without the change, and so was not broken after all.
func asRefusal(err error) error {
	if errors.Is(err, errBroken) {
		return &Refusal{fmt.Errorf("%w. Import passtime and add spans instead", err)}
	}
	return err
}

func (b *Builder) keep(c gocmd.Command, quiet *bytes.Buffer) (*gocmd.Program, child.Result, error) {
	c.Args = slices.Clone(c.Args)
	kept, err := c.OnlyBuild()
	if err != nil {
		return nil, child.Result{}, err
	}
	result, err := b.run(&c, quiet)
	if err != nil || result.Status != 0 || result.Interrupted {
		result.Status = cmp.Or(result.Status, 1)
		return nil, result, err
	}
	p, err := kept()
	if err != nil {
		return nil, result, err
	}
	return p, result, nil
}

// Build runs a go build. It leaves no program that would not record itself: that is an error.
// If the packages do not build at all, the go command has said why as it always does.
func (b *Builder) Build(c *gocmd.Command) (status int, err error) {
	changed, refusal := b.change(c)
	switch {
	case refusal == nil:
		var messages bytes.Buffer
		result, err := b.run(changed, &messages)
		if err != nil || result.Status == 0 || result.Interrupted {
			return result.Status, err
		}
		refusal = doesNotBuild(firstError(messages.String()))
	case !errors.Is(refusal, errBroken):
		return 0, refusal
	}
	plain := *c
	plain.Args = slices.Clone(c.Args)
	plain.SetFlag("o", os.DevNull)
	if result, err := b.run(&plain, nil); err != nil || result.Status != 0 {
		return result.Status, err
	}
	return 0, asRefusal(refusal)
}

// tests returns a go test whose binaries record themselves, or an error. If they do not compile anyway, that is errBroken.
func (b *Builder) tests(c *gocmd.Command) (*gocmd.Command, error) {
	changed, err := b.change(c)
	if err != nil {
		return nil, err
	}
	// The output of go test cannot be taken back, so this compiles first, which it would have to.
	compile := func(c *gocmd.Command) error {
		_, err := list[goPackage](c, append([]string{"-export", "-test", "-json=ImportPath,Export"}, targets(c)...)...)
		return err
	}
	if err := compile(changed); err != nil && compile(c) == nil {
		return nil, doesNotBuild(err.Error())
	}
	if _, given := changed.Flag("count"); !given {
		changed.SetFlag("count", "1") // a result from the cache has no recording
	}
	changed.SetFlag("vet", "off") // it must enter each package's folder, and those that are added have none
	return changed, nil
}
