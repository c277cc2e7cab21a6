// Package flawed has something for each family of checks.
package flawed

import (
	"errors"
	"strings"
)

func Check(s string, strict bool) error {
	strings.ToLower(s)
	if strict == true && strings.Index(s, "x") != -1 {
		return errors.New("Bad input.")
	}
	if strings.Replace(s, "a", "b", -1) == "" {
		return nil
	}
	return nil
}
