package config

import (
	"errors"
	"strings"
)

// ParseEnv sets v from the text of PASSTIME. It skips each part that is wrong,
// with a warning, so that one typo does not cost a whole build's timings.
func (v *Values) ParseEnv(env string) (warnings []error) {
	args, err := SplitEnv(env)
	if err != nil {
		warnings = append(warnings, err)
	}
	for len(args) > 0 {
		n := 1
		if len(args) > 1 && takesValue(args[0]) {
			n = 2
		}
		if err := v.Parse(args[:n]); err != nil {
			warnings = append(warnings, err)
		}
		args = args[n:]
	}
	return warnings
}

func takesValue(arg string) bool {
	for _, d := range definitions {
		if arg == "-"+d.name || arg == "--"+d.name {
			return !d.isBool
		}
	}
	return false
}

// JoinEnv returns the text of PASSTIME for some arguments.
func JoinEnv(args ...string) string {
	quoted := make([]string, len(args))
	for i, arg := range args {
		quoted[i] = arg
		if strings.ContainsAny(arg, " \t\r\n\"'") {
			quoted[i] = `"` + strings.ReplaceAll(arg, `"`, `"'"'"`) + `"`
		}
	}
	return strings.Join(quoted, " ")
}

// SplitEnv cuts at white space outside quotes. A backslash is an ordinary
// character, as it is in a Windows path.
func SplitEnv(s string) (args []string, err error) {
	var (
		word   strings.Builder
		inWord bool
		quote  byte
	)
	for _, c := range []byte(s + " ") {
		switch {
		case quote != 0 && c == quote:
			quote = 0
		case quote != 0:
			word.WriteByte(c)
		case c == '"' || c == '\'':
			quote = c
			inWord = true
		case !strings.ContainsRune(" \t\r\n", rune(c)):
			word.WriteByte(c)
			inWord = true
		case inWord:
			args = append(args, word.String())
			inWord = false
			word.Reset()
		}
	}
	if quote != 0 {
		err = errors.New("a quote is not closed")
	}
	return args, err
}
