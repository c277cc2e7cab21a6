package snapshot

import (
	"cmp"
	"strings"
)

// A Key identifies a timer. With Instance 0 it may also stand for all instances of that name.
type Key struct {
	Group    string `json:"group"`
	Name     string `json:"name"`
	Instance int    `json:"instance,omitempty"`
}

// Compare orders keys by group, name and instance.
func (k Key) Compare(o Key) int {
	if k.Group != o.Group {
		return strings.Compare(k.Group, o.Group)
	}
	return cmp.Or(strings.Compare(k.Name, o.Name), cmp.Compare(k.Instance, o.Instance))
}
