package gocmd

import (
	"bytes"
	"encoding/gob"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

// programSuffix is that of a kept Program. JSON would change an argument that is not UTF-8.
const programSuffix = ".gob"

// A Program is what a go run would have started.
type Program struct {
	Args, Env []string
	Dir       string
}

// Cmd returns a command that starts it as go run does.
func (p *Program) Cmd() *exec.Cmd {
	cmd := exec.Command(p.Args[0], p.Args[1:]...)
	cmd.Env = p.Env
	cmd.Dir = p.Dir
	return cmd
}

// OnlyBuild changes a go run so that it keeps its program in the command's folder, rather than starting it.
// Unlike go build, it links nothing that it has linked before. Once it has succeeded, kept returns the program.
func (c *Command) OnlyBuild() (kept func() (*Program, error), err error) {
	own, _ := c.Flag("exec")
	wrapper, splitErr := splitQuoted(own)
	self, selfErr := os.Executable()
	dir, dirErr := os.MkdirTemp(c.Folder, "program")
	value, joinErr := joinQuoted(self, asKeeper, dir)
	if err := errors.Join(splitErr, selfErr, dirErr, joinErr); err != nil {
		return nil, err
	}
	c.SetFlag("exec", value)
	return func() (*Program, error) {
		p := new(Program)
		data, err := os.ReadFile(dir + programSuffix)
		if err == nil {
			err = gob.NewDecoder(bytes.NewReader(data)).Decode(p)
		}
		p.Args = slices.Concat(wrapper, p.Args)
		return p, err
	}, nil
}

// serveKeeper takes the place of the program whose path and arguments it is given.
func serveKeeper(dir string, args []string) int {
	p := Program{Args: slices.Clone(args), Env: os.Environ()}
	p.Args[0] = filepath.Join(dir, filepath.Base(args[0]))
	p.Dir, _ = os.Getwd() // without one, the program gets that of whoever starts it
	var data bytes.Buffer
	err := gob.NewEncoder(&data).Encode(p)
	if err := errors.Join(err, linkOrCopy(args[0], p.Args[0]), os.WriteFile(dir+programSuffix, data.Bytes(), 0o600)); err != nil {
		warn(err)
		return 1
	}
	return 0
}

func linkOrCopy(from, to string) error {
	if os.Link(from, to) == nil {
		return nil
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return os.WriteFile(to, data, 0o777)
}
