// Package htmlreport writes a snapshot, or a comparison of two builds, as one web page
// that works offline.
//
// The page is the files of the page directory, inlined, and the snapshot as a
// block of JSON. Users' text is only ever in that block, and the scripts show
// it through text nodes and canvases. The page's Content-Security-Policy admits
// its own script and style sheet, by hash, and nothing else.
//
// The tests that need a browser are in the module browsertest.
package htmlreport

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"html/template"
	"io"
	"strings"
	"sync"

	"github.com/passtime/passtime/internal/analyze"
)

//go:embed page
var sources embed.FS

// A frame is the part of the page that is the same for every snapshot.
type frame struct {
	template *template.Template
	Policy   string
	Style    template.CSS
	Script   template.JS
}

var loadFrame = sync.OnceValue(func() frame {
	style := source("report.css")
	// The scripts become one module, so each sees the names of those before it.
	script := source("format.js", "state.js", "controls.js", "table.js", "timers.js", "row.js", "plots.js", "lists.js",
		"chart.js", "draw.js", "input.js", "flame.js", "timeline.js", "strip.js", "schedule.js", "diff.js", "main.js")
	return frame{
		template: template.Must(template.New("report").Parse(source("report.html"))),
		Policy: "default-src 'none'; script-src " + hash(script) + "; style-src " + hash(style) +
			"; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'",
		Style:  template.CSS(style),
		Script: template.JS(script),
	}
})

// Write writes the page for s. The same snapshot always gives the same bytes.
func Write(w io.Writer, s *analyze.Summary) error { return summaryData(s).write(w) }

func (d *data) write(w io.Writer) error {
	f := loadFrame()
	return f.template.Execute(w, struct {
		frame
		Data *data
	}{f, d})
}

func source(names ...string) string {
	var b strings.Builder
	for _, name := range names {
		content, err := sources.ReadFile("page/" + name)
		if err != nil {
			panic(err) // the files are compiled in
		}
		b.Write(content)
	}
	// A checkout on Windows may have CRLF, and a browser hashes what is left
	// after it has made those LF.
	return strings.ReplaceAll(b.String(), "\r\n", "\n")
}

func hash(content string) string {
	sum := sha256.Sum256([]byte(content))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
