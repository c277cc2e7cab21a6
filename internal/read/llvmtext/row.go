package llvmtext

import (
	"bytes"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/passtime/passtime/internal/read/scan"
	"github.com/passtime/passtime/internal/snapshot/llvm"
)

// A cell is seconds and a share, or dashes in a column that sums to nothing.
const cell = `(?:(-?\d+[.,]\d+)\s+\(\s*(-?\d+[.,]\d+|-?nan|-?inf)%\)|-----)(?:\s|$)`

var (
	firstCellRE = regexp.MustCompile(`(?:^|[\s>|\]:+])(` + cell + `)`)
	nextCellRE  = regexp.MustCompile(`^\s*` + cell)
	counterRE   = regexp.MustCompile(`^\s*-?\d+\s`)
)

// Times are the columns of a row. In MLIR's tables they may be negative.
type Times struct {
	User, System, Wall time.Duration
	// Mem is how much the heap grew, with -track-memory. It is negative if more was freed.
	Mem int64
}

// A Row is a line of a table.
type Row struct {
	Name string
	// Indent is the space before the name.
	Indent int
	Times

	// share is the wall time's percentage, or NaN if there is none.
	share float64
	// doubtful says that it would fit another table as well.
	doubtful bool
}

// whole reports whether the row may have all of its table's time.
func (r Row) whole() bool { return !(r.share < 100) }

// agrees reports whether a row's share is that of the table's total, as far as
// rounding lets one tell.
func (t *draft) agrees(r Row) bool {
	if t.Total.Wall == 0 {
		return !t.headed || r.Wall == 0
	}
	total := float64(t.Total.Wall)
	slack := 0.051 + (100+math.Abs(r.share))*float64(llvm.Rounding)/total
	return math.Abs(100*float64(r.Wall)/total-r.share) <= slack
}

// cells is a line that looks like a row, of whatever table.
type cells struct {
	prefix        scan.Prefix
	times, shares []string
	rest          []byte
}

func splitCells(line []byte) (c cells, ok bool) {
	if !bytes.Contains(line, []byte("%)")) && !bytes.Contains(line, []byte("  -----  ")) {
		return c, false
	}
	first := firstCellRE.FindSubmatchIndex(line)
	if first == nil {
		return c, false
	}
	c.prefix = scan.Prefix(line[:first[2]])
	c.rest = line[first[2]:]
	for m := nextCellRE.FindSubmatch(c.rest); m != nil; m = nextCellRE.FindSubmatch(c.rest) {
		c.times = append(c.times, string(m[1]))
		c.shares = append(c.shares, string(m[2]))
		c.rest = c.rest[len(m[0]):]
	}
	return c, true
}

// fourDecimals tells LLVM's rows from other programs' figures.
func (c cells) fourDecimals() bool {
	last := c.times[len(c.times)-1]
	return len(last)-strings.IndexAny(last, ".,") == len(".0000")
}

// row reads the line as a row with the given columns, if it has them.
func (c cells) row(columns []string, counters []string) (r Row, ok bool, err error) {
	if len(c.times) != len(columns) {
		return r, false, nil
	}
	rest := c.rest
	for _, counter := range counters {
		number := counterRE.Find(rest)
		rest = rest[len(number):]
		if counter == "Mem" && number != nil {
			r.Mem, err = byteCount(string(bytes.TrimSpace(number)))
		}
		if err != nil {
			return r, false, err
		}
	}
	r.Name = string(bytes.TrimSpace(rest))
	r.Indent = len(rest) - len(bytes.TrimLeft(rest, " \t"))
	r.share = math.NaN()
	for i, column := range columns {
		if c.times[i] == "" {
			continue
		}
		d, err := signedSeconds(c.times[i])
		if err != nil {
			return r, false, err
		}
		switch column {
		case "User Time":
			r.User = d
		case "System Time":
			r.System = d
		case "Wall Time":
			r.Wall = d
			if share, err := strconv.ParseFloat(strings.Replace(c.shares[i], ",", ".", 1), 64); err == nil {
				r.share = share
			}
		}
	}
	return r, true, nil
}

// byteCount reads one that is small enough for sums not to overflow.
func byteCount(number string) (int64, error) {
	n, err := strconv.ParseInt(number, 10, 52)
	if err != nil {
		return 0, fmt.Errorf("%.40q is not a number of bytes within two petabytes", number)
	}
	return n, nil
}

// Century bounds one time, so that sums of a few do not overflow.
const Century = 100 * 365 * 24 * time.Hour

// seconds reads a time, with a decimal point or comma.
func seconds(number string) (time.Duration, error) {
	v, err := strconv.ParseFloat(strings.Replace(number, ",", ".", 1), 64)
	if err != nil || !(v >= 0 && v <= Century.Seconds()) {
		return 0, fmt.Errorf("%.40q is not a number of seconds between zero and a century", number)
	}
	return time.Duration(math.Round(v * 1e9)), nil
}

// signedSeconds is [seconds] for a time that may be negative.
func signedSeconds(number string) (time.Duration, error) {
	magnitude, negative := strings.CutPrefix(number, "-")
	d, err := seconds(magnitude)
	if negative {
		d = -d
	}
	return d, err
}
