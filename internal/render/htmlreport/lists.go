package htmlreport

import (
	"time"

	"github.com/passtime/passtime/internal/render/units"
)

// A list is a section that starts with an answer, and has a table whose cells are already text.
// The script shows any such, so a new one needs only a function that fills it.
type list struct {
	ID     string `json:"id"`
	Title  string `json:"title"`
	Answer ref    `json:"answer"`
	About  string `json:"about"`
	// Columns has the rows' names first. The first of numbers gets a bar.
	Columns []listColumn `json:"columns"`
}

type listColumn struct {
	Title string `json:"title"`
	Hint  string `json:"hint,omitempty"`
	Texts []ref  `json:"texts"`
	// Values is for sorting, and only a column of numbers has it. One that is unknown is negative.
	Values []int64 `json:"values,omitempty"`
}

// A tableOf makes the columns of a list of items.
type tableOf[T any] struct {
	d     *data
	items []T
}

func (t tableOf[T]) text(title, hint string, text func(*T) string) listColumn {
	c := listColumn{Title: title, Hint: hint}
	for i := range t.items {
		c.Texts = append(c.Texts, t.d.ref(text(&t.items[i])))
	}
	return c
}

func (t tableOf[T]) number(title, hint string, value func(*T) int64, format func(int64) string) listColumn {
	c := t.text(title, hint, func(item *T) string {
		if n := value(item); n >= 0 {
			return format(n)
		}
		return "?"
	})
	for i := range t.items {
		c.Values = append(c.Values, value(&t.items[i]))
	}
	return c
}

func (t tableOf[T]) time(title, hint string, value func(*T) time.Duration) listColumn {
	return t.number(title, hint, func(item *T) int64 { return int64(value(item)) },
		func(n int64) string { return units.Duration(time.Duration(n)) })
}

func (t tableOf[T]) share(elapsed time.Duration, value func(*T) time.Duration) listColumn {
	return t.number("Of run", "Of the elapsed time", func(item *T) int64 { return int64(value(item)) },
		func(n int64) string { return units.Share(time.Duration(n), elapsed) })
}
