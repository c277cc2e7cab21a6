package read

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/passtime/passtime/internal/read/scan"
)

const (
	// maxExcerpts bounds the documents that are in progress at once.
	maxExcerpts = 64
	// maxGap is how much other text may come between two lines of a document.
	maxGap = 1 << 20
	// maxPrefix is long enough for the job, step and time that "gh run view" prints.
	maxPrefix = 256
)

var (
	openerRE   = regexp.MustCompile(`^(?:\[\s*)?(?:\{\s*(?:"|$)|$)`)
	jsonLineRE = regexp.MustCompile(`^(?:["{}\],]|\[\s*(?:[{"\]]|$)|(?:-?\d[\d.eE+-]*|true|false|null)\s*,?\s*$)`)
)

// prefixedJSON finds the JSON behind the prefixes of a log's lines.
type prefixedJSON struct {
	r    *reader
	open []*excerpt
	size int
	// last is the excerpt that took the latest line, if one did.
	last *excerpt
}

// An excerpt is a stretch of the log with spaces in place of the prefixes, and of
// other sources' lines, so that an offset in it is one in the file.
type excerpt struct {
	prefix scan.Prefix
	start  int64
	data   []byte
}

// line takes the next line, and returns what is left of it for the formats that
// are text.
func (p *prefixedJSON) line(line []byte, offset int64) []byte {
	previous := p.last
	p.last = nil
	trimmed := bytes.TrimLeft(line, " \t")
	for _, e := range slices.Backward(p.open) {
		rest, ok := e.prefix.Cut(trimmed)
		if !ok && e == previous && len(trimmed) > 0 && (trimmed[0] == '"' || trimmed[0] == '}') {
			rest = trimmed
			ok = true // a logger puts its prefix before the first line alone
		}
		if !ok {
			continue
		}
		rest = bytes.TrimLeft(rest, " \t")
		at := offset + int64(len(line)-len(rest))
		isJSON := jsonLineRE.Match(rest)
		if at-e.start-int64(len(e.data)) > maxGap || e.mayBeWhole() && len(rest) > 0 && (!isJSON || rest[0] == '{' || rest[0] == '[') {
			p.close(e)
		} else if isJSON {
			p.add(e, rest, at)
			return nil
		}
		break
	}
	at := findOpener(line)
	if at < 0 {
		return line
	}
	if len(p.open) == maxExcerpts {
		p.close(p.open[0])
	}
	e := &excerpt{prefix: scan.Prefix(bytes.TrimLeft(line[:at], " \t")), start: offset + int64(at)}
	p.open = append(p.open, e)
	p.add(e, line[at:], e.start)
	if len(bytes.TrimSpace(line[at:])) == 1 {
		return line // a lone bracket may end any line
	}
	return line[:at]
}

// findOpener returns where JSON starts after a prefix, or -1.
func findOpener(line []byte) int {
	at := bytes.IndexByte(line, '{')
	if at < 0 {
		at = len(line)
	} else if i := bytes.Index(line, []byte(signature)); i > 0 && strings.IndexByte("\"'`", line[i-1]) < 0 {
		return i // whatever is before it may be a report that was cut short
	}
	if before := bytes.TrimRight(line[:at], " \t"); bytes.HasSuffix(before, []byte("[")) {
		at = len(before) - 1
	}
	if at == len(line) || at > maxPrefix || !isLogPrefix(line[:at]) || !openerRE.Match(line[at:]) {
		return -1
	}
	return at
}

// isLogPrefix tells a log's prefix from source code. It has a time after any quotes
// or operators, or else has none of those and ends with a mark.
func isLogPrefix(prefix []byte) bool {
	prefix = bytes.TrimSpace(prefix)
	tail := prefix[bytes.LastIndexAny(prefix, "\"'`=%;(")+1:]
	return len(tail) > 0 && (len(tail) == len(prefix) && strings.IndexByte(">|]:", tail[len(tail)-1]) >= 0 || scan.Prefix(tail).HasTime())
}

func (e *excerpt) mayBeWhole() bool {
	data := bytes.TrimSpace(e.data)
	return bytes.HasSuffix(data, []byte("}")) || bytes.HasSuffix(data, []byte("]"))
}

func (p *prefixedJSON) add(e *excerpt, text []byte, offset int64) {
	p.last = e
	if gap := int(offset-e.start) - len(e.data); gap > 0 {
		p.extend(append(bytes.Repeat([]byte(" "), gap-1), '\n'))
	}
	p.extend(text)
}

// extend takes more of the latest line.
func (p *prefixedJSON) extend(text []byte) {
	e := p.last
	if e == nil {
		return
	}
	if p.size+len(text) > maxSnapshot {
		p.r.fail(&scan.Error{Offset: e.start, Err: fmt.Errorf("JSON behind a prefix is longer than the limit of %d MiB", maxSnapshot>>20)})
		p.remove(e)
		return
	}
	e.data = append(e.data, text...)
	p.size += len(text)
}

func (p *prefixedJSON) remove(e *excerpt) {
	p.open = slices.DeleteFunc(p.open, func(other *excerpt) bool { return other == e })
	p.size -= len(e.data)
	if p.last == e {
		p.last = nil
	}
}

// close reads the documents in an excerpt.
func (p *prefixedJSON) close(e *excerpt) {
	p.remove(e)
	r := p.r
	log := p.r.stream
	for r.stream = scan.Excerpt(e.data, e.start); r.readDocuments(); {
		r.stream.Line()
	}
	r.stream = log
}

func (p *prefixedJSON) end() {
	for len(p.open) > 0 {
		p.close(p.open[0])
	}
}
