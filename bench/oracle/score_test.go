package oracle

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"text/tabwriter"
	"time"

	"github.com/passtime/passtime/bench/oracle/internal/program"
	"github.com/passtime/passtime/internal/analyze/schedule"
	"github.com/passtime/passtime/internal/read/gotrace"
)

var listMisses = flag.Bool("misses", false, "list each forecast and verdict that missed")

// tolerance is how many points a forecast or verdict may be off.
const tolerance = 2

// A score counts the verdicts and forecasts of some programs. Those that are neither right nor withheld are wrong.
type score struct {
	verdicts, forecasts tally
	// worst is the largest error of a forecast that is shown, in points.
	worst float64
	// unsteady counts the programs that are left out, as their real savings are not known.
	unsteady int
	misses   []string
}

type tally struct{ all, right, withheld int }

func (t *tally) add(other tally) {
	t.all += other.all
	t.right += other.right
	t.withheld += other.withheld
}

func (t tally) String() string { return fmt.Sprintf("%d of %d\t%d", t.right, t.all, t.withheld) }

func (t tally) percent(n int) float64 { return 100 * float64(n) / float64(max(1, t.all)) }

func (s *score) add(other score) {
	s.verdicts.add(other.verdicts)
	s.forecasts.add(other.forecasts)
	s.worst = max(s.worst, other.worst)
	s.unsteady += other.unsteady
	s.misses = append(s.misses, other.misses...)
}

// judge sets one program's schedule beside what really happened.
func judge(r *recording, got *schedule.Schedule) (s score) {
	if !r.steady() {
		return score{unsteady: 1}
	}
	miss := func(format string, args ...any) {
		s.misses = append(s.misses, fmt.Sprintf("seed %d (%s): ", r.Program.Seed, r.Program.Way)+fmt.Sprintf(format, args...))
	}
	points := r.points
	if *hog { // its run took longer
		points = func(d time.Duration) float64 { return 100 * float64(d) / float64(got.Elapsed) }
	}
	var best float64
	for _, pass := range append(r.Program.Working(), program.Waiter) {
		real := r.saving(pass)
		best = max(best, real)
		// A pass with no row never began, so the schedule says that it saves nothing.
		row := schedule.Row{Saving: new(time.Duration)}
		if i := slices.IndexFunc(got.Rows, func(row schedule.Row) bool { return row.Name.Name == pass }); i >= 0 {
			row = got.Rows[i]
		}
		saving := row.Saving
		outcome := tally{all: 1}
		if saving == nil {
			outcome.withheld = 1
			if within := row.Range; within != nil {
				miss("%s saves %.1f, withheld: %.1f to %.1f, likely %.1f",
					pass, real, points(within.Least), points(within.Most), points(within.Likely))
			} else {
				miss("%s saves %.1f, withheld", pass, real)
			}
		} else {
			off := math.Abs(points(*saving) - real)
			s.worst = max(s.worst, off)
			if off <= tolerance {
				outcome.right = 1
			} else {
				miss("%s saves %.1f, forecast %.1f", pass, real, points(*saving))
			}
		}
		if pass != program.Waiter { // which is too easy to count
			s.forecasts.add(outcome)
		}
	}
	s.verdicts.all = 1
	switch first := got.Rows[0]; {
	case first.Saving == nil && first.Range == nil:
		s.verdicts.withheld = 1
	case r.saving(first.Name.Name) >= best-tolerance:
		s.verdicts.right = 1
	default:
		miss("the verdict is %s, which saves %.1f where the best saves %.1f", first.Name.Name, r.saving(first.Name.Name), best)
	}
	return s
}

// scoreOf reads a program's folder.
func scoreOf(dir string) (*recording, score, error) {
	r, err := load(dir)
	if err != nil {
		return nil, score{}, err
	}
	file := spansFile
	if *hog {
		file = busyFile
	}
	if *hog && !r.Program.Computes() {
		return r, score{}, nil
	}
	data, err := os.ReadFile(filepath.Join(dir, file))
	if err != nil {
		return nil, score{}, err
	}
	head := data[:min(len(data), gotrace.HeadSize)]
	if !gotrace.Is(head) {
		return nil, score{}, fmt.Errorf("%s: %s is no execution trace", dir, file)
	}
	t, err := gotrace.Read(bytes.NewReader(data), head, gotrace.Options{})
	if err != nil {
		return nil, score{}, fmt.Errorf("%s: %w", dir, err)
	}
	return r, judge(r, t.Schedule), nil
}

// recordedSeeds returns those that a folder has.
func recordedSeeds(tb testing.TB, dir string) (seeds []uint64) {
	entries, err := os.ReadDir(dir)
	must(tb, err)
	for _, e := range entries {
		if seed, err := strconv.ParseUint(e.Name(), 10, 64); err == nil {
			seeds = append(seeds, seed)
		}
	}
	slices.Sort(seeds)
	return seeds
}

// scores has those of many programs.
type scores struct {
	byWay map[program.Way]score
	// computing is a part of ordinary.
	ordinary, computing, hidden score
}

func (all *scores) add(p *program.Program, s score) {
	sum := all.byWay[p.Way]
	sum.add(s)
	all.byWay[p.Way] = sum
	if slices.Contains(program.Hidden, p.Way) {
		all.hidden.add(s)
		return
	}
	all.ordinary.add(s)
	if p.Computes() {
		all.computing.add(s)
	}
}

func (all *scores) write(w io.Writer) error {
	text := "\njoined by\tverdicts right\twithheld\tforecasts right\twithheld\tworst\tunsteady\n"
	line := func(name string, s score) {
		if s.verdicts.all+s.unsteady > 0 {
			text += fmt.Sprintf("%s\t%v\t%v\t%.1f\t%d\n", name, s.verdicts, s.forecasts, s.worst, s.unsteady)
		}
	}
	for _, way := range slices.Concat(program.Ordinary, []program.Way{program.Mixed}) {
		line(string(way), all.byWay[way])
	}
	line("(all of those)", all.ordinary)
	line("(those that compute)", all.computing)
	for _, way := range program.Hidden {
		line(string(way), all.byWay[way])
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	if _, err := io.WriteString(table, text); err != nil {
		return err
	}
	return table.Flush()
}

// BenchmarkScore reports how true the forecasts are for the programs in -folder.
func BenchmarkScore(b *testing.B) {
	needFolder(b)
	seeds := recordedSeeds(b, *folder)
	if *seedList != "" {
		chosen := chosenSeeds(b)
		seeds = slices.DeleteFunc(seeds, func(seed uint64) bool { return !slices.Contains(chosen, seed) })
	}
	if len(seeds) == 0 {
		b.Fatalf("%s has no such program", *folder)
	}
	var all *scores
	for b.Loop() {
		all = &scores{byWay: map[program.Way]score{}}
		for _, seed := range seeds {
			r, s, err := scoreOf(dirOf(*folder, seed))
			must(b, err)
			all.add(r.Program, s)
		}
	}
	must(b, all.write(os.Stdout))
	ordinary := all.ordinary
	hidden := all.hidden
	if *listMisses {
		fmt.Println(strings.Join(slices.Concat(ordinary.misses, hidden.misses), "\n"))
	}

	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ordinary.verdicts.percent(ordinary.verdicts.right), "%verdicts")
	b.ReportMetric(ordinary.forecasts.percent(ordinary.forecasts.right), "%forecasts")
	b.ReportMetric(ordinary.worst, "worst-points")
	b.ReportMetric(hidden.forecasts.percent(hidden.forecasts.right+hidden.forecasts.withheld), "%hidden-right-or-withheld")
}

// TestRecordedPrograms scores a few that an earlier reader got wrong.
func TestRecordedPrograms(t *testing.T) {
	for _, seed := range recordedSeeds(t, "testdata") {
		r, s, err := scoreOf(dirOf("testdata", seed))
		must(t, err)
		good := s.forecasts.right
		if slices.Contains(program.Hidden, r.Program.Way) {
			good += s.forecasts.withheld
		}
		if s.verdicts.right != 1 || good != s.forecasts.all {
			t.Errorf("%s\n%v", strings.Join(s.misses, "\n"), r.Program)
		}
	}
}

func TestJudge(t *testing.T) {
	const ms = time.Millisecond
	r := &recording{
		Program: &program.Program{Steps: []program.Step{{Pass: "parse"}, {Pass: "lower"}, {Pass: "emit"}}},
		Whole:   runs{1300 * ms, 999 * ms, 1001 * ms},
		Halved:  map[string]runs{"parse": {700 * ms, 700 * ms}, "lower": {900 * ms, 900 * ms}, "emit": {990 * ms, 990 * ms}},
		Traced:  1005 * ms,
	}
	row := func(name string, saving *time.Duration) schedule.Row {
		return schedule.Row{Name: schedule.Name{Name: name}, Saving: saving}
	}
	for name, c := range map[string]struct {
		rows                []schedule.Row
		verdicts, forecasts tally
		worst               float64
	}{
		"right":     {[]schedule.Row{row("parse", new(310*ms)), row("lower", new(100*ms))}, tally{1, 1, 0}, tally{3, 3, 0}, 1},
		"runner-up": {[]schedule.Row{row("lower", new(350*ms)), row("parse", new(300*ms))}, tally{1, 0, 0}, tally{3, 2, 0}, 25},
		"waiter":    {[]schedule.Row{row(program.Waiter, new(400*ms))}, tally{1, 0, 0}, tally{3, 1, 0}, 40},
		"withheld":  {[]schedule.Row{row("parse", nil), row("lower", nil), row("emit", nil)}, tally{1, 0, 1}, tally{3, 0, 3}, 0},
	} {
		got := judge(r, &schedule.Schedule{Rows: c.rows})
		if got.verdicts != c.verdicts || got.forecasts != c.forecasts || got.worst != c.worst {
			t.Errorf("%s: got %+v", name, got)
		}
	}
	r.Halved["emit"] = runs{900 * ms, 990 * ms}
	if got := judge(r, nil); got.unsteady != 1 || got.forecasts.all != 0 {
		t.Errorf("runs that disagree give %+v", got)
	}
}
