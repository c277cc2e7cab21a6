package gocmd

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/passtime/passtime/internal/child"
	"github.com/passtime/passtime/internal/config"
)

// valueFlags are those of the go command that take the next argument, if they have no "=".
var valueFlags = strings.Fields(`
	C asmflags buildmode compiler covermode coverpkg debug-actiongraph debug-runtime-trace debug-trace exec gccgoflags gcflags
	installsuffix ldflags mod modfile o overlay p pgo pkgdir tags toolexec vet vettool
	bench benchtime blockprofile blockprofilerate count coverprofile cpu cpuprofile fuzz fuzzminimizetime fuzztime list memprofile
	memprofilerate mutexprofile mutexprofilefraction outputdir parallel run shuffle skip timeout trace`)

// A flag is the arguments from start up to end.
type flag struct {
	name, value string
	start, end  int
}

type commandLine struct {
	flags    []flag
	operands []string
}

// parseFlags reads arguments up to the first operand, or with mixed, as go test does, up to -args.
func parseFlags(args []string, mixed bool) (line commandLine) {
	for i := 0; i < len(args); i++ {
		name, value, hasValue := config.Cut(args[i])
		switch {
		case mixed && (name == "args" || args[i] == "--"):
			return line
		case args[i] == "--":
			line.operands = args[i+1:]
			return line
		case name == "" && !mixed:
			line.operands = args[i:]
			return line
		case name == "":
			line.operands = append(line.operands, args[i])
			continue
		}
		f := flag{name: strings.TrimPrefix(name, "test."), value: value, start: i}
		if !hasValue {
			f.value = "true"
			if slices.Contains(valueFlags, f.name) && i+1 < len(args) {
				i++
				f.value = args[i]
			}
		}
		f.end = i + 1
		line.flags = append(line.flags, f)
	}
	return line
}

func (c *Command) flagsAt() int { return child.GoFlagsAt(c.Args, verbs...) }

func (c *Command) line() commandLine { return parseFlags(c.Args[c.flagsAt():], c.Verb() == "test") }

// Operands returns the packages or files. For go run and go tool, the program's arguments follow them.
func (c *Command) Operands() []string { return c.line().operands }

// FlagValues returns each value that a flag is given: those in GOFLAGS, and then those on the command line.
// A flag with no value has "true".
func (c *Command) FlagValues(name string) (values []string) {
	defaults, _ := splitQuoted(c.GoEnv().GOFLAGS) // the go command reports bad quotes
	for _, f := range slices.Concat(parseFlags(defaults, true).flags, c.line().flags) {
		if f.name == name {
			values = append(values, f.value)
		}
	}
	return values
}

// Flag returns the last value of a flag, which is the one that counts for most.
func (c *Command) Flag(name string) (value string, given bool) {
	values := c.FlagValues(name)
	if len(values) == 0 {
		return "", false
	}
	return values[len(values)-1], true
}

// Is reports whether a boolean flag is on.
func (c *Command) Is(name string) bool {
	value, _ := c.Flag(name)
	on, _ := strconv.ParseBool(value)
	return on
}

// SetFlag gives a flag these values on the command line, in place of any that it had there.
func (c *Command) SetFlag(name string, values ...string) {
	at := c.flagsAt()
	for _, f := range slices.Backward(c.line().flags) {
		if f.name == name {
			c.Args = slices.Delete(c.Args, at+f.start, at+f.end)
		}
	}
	for _, value := range slices.Backward(values) {
		c.Args = slices.Insert(c.Args, at, "-"+name+"="+value)
	}
}

// AddLinkerFlags adds to the user's own -ldflags, whichever of those applies to a package.
func (c *Command) AddLinkerFlags(flags string) {
	values := []string{flags} // for a package that none of them matches
	for _, own := range c.FlagValues("ldflags") {
		values = append(values, strings.TrimSpace(own+" "+flags))
	}
	c.SetFlag("ldflags", values...)
}

// splitQuoted splits as the go command does GOFLAGS and -toolexec: a whole word may be in quotes, with no escapes.
func splitQuoted(text string) (words []string, err error) {
	const spaces = " \t\r\n"
	for {
		text = strings.TrimLeft(text, spaces)
		if text == "" {
			return words, nil
		}
		if quote := text[:1]; quote == `"` || quote == "'" {
			word, rest, closed := strings.Cut(text[1:], quote)
			if !closed {
				return nil, fmt.Errorf("no closing quote in %s", text)
			}
			words = append(words, word)
			text = rest
			continue
		}
		end := strings.IndexAny(text+" ", spaces)
		words = append(words, text[:end])
		text = text[end:]
	}
}

func joinQuoted(words ...string) (string, error) {
	var quoted []string
	for _, word := range words {
		quote := "'"
		if strings.Contains(word, quote) {
			quote = `"`
		}
		if strings.Contains(word, quote) {
			return "", fmt.Errorf("%s has both kinds of quote", word)
		}
		quoted = append(quoted, quote+word+quote)
	}
	return strings.Join(quoted, " "), nil
}
