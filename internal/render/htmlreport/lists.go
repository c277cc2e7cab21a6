package htmlreport

import "github.com/passtime/passtime/internal/render/view"

// A list is a [view.List], with its text in Strings. The script shows any such, so a new one needs nothing here.
type list struct {
	ID      string       `json:"id"`
	Title   string       `json:"title"`
	About   string       `json:"about"`
	Answer  []string     `json:"answer"`
	Leads   bool         `json:"leads,omitempty"`
	Columns []listColumn `json:"columns"`
}

type listColumn struct {
	Title  string  `json:"title"`
	Hint   string  `json:"hint,omitempty"`
	Texts  []ref   `json:"texts"`
	Values []int64 `json:"values,omitempty"`
}

func (d *data) addList(in *view.List) {
	out := list{ID: in.ID, Title: in.Title, About: in.About, Answer: in.Answer, Leads: in.Leads}
	for _, c := range in.Columns {
		column := listColumn{Title: c.Title, Hint: c.Hint, Values: c.Values}
		for _, text := range c.Texts {
			column.Texts = append(column.Texts, d.ref(text))
		}
		out.Columns = append(out.Columns, column)
	}
	d.Lists = append(d.Lists, out)
}
