package chrometrace

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/passtime/passtime/internal/analyze/timeline"
	"github.com/passtime/passtime/internal/read/scan"
)

func finish(t *testing.T, events []string, opts timeline.Options) *Trace {
	t.Helper()
	var (
		s scan.Stream
		r Reader
	)
	s.Reset(strings.NewReader("[{" + strings.Join(events, "},{") + "}]"))
	r.Reset(opts)
	if err := r.Events(&s); err != nil {
		t.Fatal(err)
	}
	trace, err := r.Finish("f", false)
	if err != nil {
		t.Fatal(err)
	}
	return trace
}

// rows reads events and describes each row as NAME COUNT SELF/TOTAL+WAIT SLOWEST,
// in microseconds, followed by any missing runs and warnings.
func rows(t *testing.T, events []string) string {
	t.Helper()
	trace := finish(t, events, timeline.Options{})
	var out []string
	for _, row := range trace.Snapshot.Rows {
		line := fmt.Sprintf("%s %d %g/%g", row.Name, row.Count, float64(row.Self)/1e3, float64(row.Total)/1e3)
		if row.Wait > 0 {
			line += fmt.Sprintf("+%g", float64(row.Wait)/1e3)
		}
		out = append(out, strings.TrimSpace(line+" "+row.Slowest))
	}
	for _, p := range trace.Snapshot.Problems {
		out = append(out, fmt.Sprintf("missing %s %d %g", p.Name, p.Count, float64(p.Duration)/1e3))
	}
	slices.Sort(out)
	return strings.Join(append(out, trace.Warnings...), "; ")
}

func x(name string, ts, dur int) string { return mk("X", name, ts) + fmt.Sprintf(`,"dur":%d`, dur) }

func mk(phase, name string, ts int) string {
	return fmt.Sprintf(`"ph":%q,"name":%q,"ts":%d`, phase, name, ts)
}

func source(phase string, ts int) string { return mk(phase, "Source", ts) + `,"cat":"Source","id":0` }

func async(phase, name string, ts int, id string) string { return mk(phase, name, ts) + "," + id }

func total(name string, count, dur int) string {
	return x("Total "+name, 0, dur) + fmt.Sprintf(`,"tid":99,"args":{"count":%d,"avg ms":0}`, count)
}

func detail(d string) string { return fmt.Sprintf(`,"args":{"detail":%q}`, d) }

func TestEvents(t *testing.T) {
	for _, c := range []struct {
		name     string
		anyOrder bool
		events   []string
		want     string
	}{
		{"begin and end", true,
			[]string{mk("B", "A", 0), mk("B", "B", 0), mk("E", "B", 4), mk("B", "C", 4), mk("E", "C", 10), mk("E", "A", 10), x("D", 5, 2)},
			"A 1 0/10; B 1 4/4; C 1 4/6; D 1 2/2"},
		{"ends without names", true, []string{mk("B", "A", 0), mk("B", "B", 2), mk("E", "", 4), mk("E", "", 10)}, "A 1 8/10; B 1 2/2"},
		{"an end with another name", true, []string{mk("B", "A", 0), mk("E", "done", 4)}, "A 1 4/4"},
		{"an empty span", true, []string{mk("B", "A", 0), mk("B", "B", 2), mk("E", "B", 2), mk("E", "A", 10)}, "A 1 10/10; B 1 0/0"},
		{"crossed begins and ends", true, []string{mk("B", "A", 0), mk("B", "B", 2), mk("E", "A", 5), mk("E", "B", 9)}, "A 1 2/5; B 1 7/7"},
		{"sources nest with the thread", true,
			[]string{
				source("b", 3) + detail("in.h"), source("e", 5), source("b", 2) + detail("out.h"), source("e", 8), x("Parse", 1, 3),
				x("Frontend", 0, 10),
			},
			"Frontend 1 3/10; Parse 1 1/3; Source 2 6/6 out.h"},
		{"sources that begin together", false,
			[]string{source("b", 2) + detail("in.h"), source("e", 5), source("b", 2) + detail("out.h"), source("e", 8)},
			"Source 2 6/6 out.h"},
		{"sources that touch", false,
			[]string{source("b", 2) + detail("a.h"), source("e", 5), source("b", 5) + detail("b.h"), source("e", 9)},
			"Source 2 7/7 b.h"},
		{"id 0 on two threads", true,
			[]string{source("b", 0) + `,"tid":1`, source("b", 1) + `,"tid":2`, source("e", 2) + `,"tid":1`, source("e", 9) + `,"tid":2`},
			"Source 2 10/10"},
		{"an id that changes thread", true, []string{mk("b", "A", 0) + `,"tid":1,"id":"0x7"`, mk("e", "A", 6) + `,"tid":2,"id":"0x7"`},
			"A 1 0/0+6"},
		{"async is no work", true, []string{x("A", 0, 10), async("b", "B", 1, `"id":0`), async("e", "B", 9, `"id":0,"tid":2`)},
			"A 1 10/10; B 1 0/0+8"},
		{"async spans of one id nest", true,
			[]string{async("b", "A", 0, `"id":1`), async("b", "B", 2, `"id":1`), async("e", "B", 5, `"id":1`), async("e", "A", 9, `"id":1`),
				async("b", "C", 1, `"id":2`), async("e", "C", 8, `"id":2`)}, "A 1 0/0+6; B 1 0/0+3; C 1 0/0+7"},
		{"scopes and categories part ids", true, []string{
			async("b", "A", 0, `"id":1,"scope":"s"`), async("b", "A", 1, `"id":1`), async("b", "A", 2, `"id":1,"cat":"c"`),
			async("e", "A", 10, `"id":1,"scope":"s"`), async("e", "A", 11, `"id":1`), async("e", "A", 12, `"id":1,"cat":"c"`),
		}, "A 3 0/0+30"},
		{"global ids cross processes", true,
			[]string{async("b", "A", 0, `"pid":1,"id2":{"global":"0x1"}`), async("e", "A", 5, `"pid":2,"id":"0x1"`)}, "A 1 0/0+5"},
		{"local ids do not", true,
			[]string{
				x("B", 0, 1), async("b", "A", 0, `"pid":1,"id2":{"local":"0x1"}`), async("e", "A", 5, `"pid":2,"id2":{"local":"0x1"}`),
			},
			"B 1 1/1; left out 2 event(s) that never ended or never began"},
		{"equal spans, parents last", false, []string{x("C", 1, 1), x("In", 0, 5), x("Out", 0, 5)}, "C 1 1/1; In 1 4/5; Out 1 0/5"},
		{"equal spans, parents first", false, []string{x("Out", 0, 5), x("In", 0, 5), x("C", 1, 1)}, "C 1 1/1; In 1 4/5; Out 1 0/5"},
		{"the slowest run", true,
			[]string{
				x("A", 0, 2) + detail("f"), x("A", 2, 5) + detail("g"), x("A", 7, 5) + detail("h"),
				x("A", 12, 9) + `,"args":{"unfinished":true}`,
			},
			"A 3 21/21 g"},
		{"summaries", true,
			[]string{
				x("A", 0, 5), x("Total A", 0, 5) + `,"tid":2`, x("Total B", 0, 1) + `,"tid":3,"args":{"count":1,"avg ms":0}`,
				x("Total recall", 7, 1),
			},
			"A 1 5/5; Total recall 1 1/1; missing B 1 1"},
		{"missing runs", true,
			[]string{
				x("A", 0, 50), x("A", 10, 5), total("A", 3, 70), x("B", 60, 5), total("B", 1, 6), x("C", 70, 5), x("C", 71, 0),
				total("C", 2, 5),
			},
			"A 2 50/50; B 1 5/5; C 2 5/5; missing A 2 20"},
		{"details under other keys", true, []string{
			x("cmake", 0, 1) + `,"args":{"location":"l:1","functionArgs":"ZLIB"}`,
			x("no arguments", 1, 1) + `,"args":{"functionArgs":"","location":"l:2"}`,
			x("crox", 2, 1) + `,"args":{"arg1":"size","arg0":"cgu"}`, x("other", 3, 1) + `,"args":{"n":1,"o":{},"input":"a.x","mode":"m"}`,
		}, "cmake 1 1/1 ZLIB; crox 1 1/1 cgu; no arguments 1 1/1 l:2; other 1 1/1 a.x"},
		{"lld", true, []string{x("LTO", 0, 10), x("Run ThinLTO", 1, 8), x("opt", 2, 6) + `,"tid":1`},
			"LTO 1 2/2; Run ThinLTO 1 0/0+8; opt 1 6/6"},
		{"an older lld", true, []string{x("LTO", 0, 10), x("opt", 2, 6) + `,"tid":1`}, "LTO 1 0/0+10; opt 1 6/6"},
		{"full LTO", true, []string{x("LTO", 0, 10), x("opt", 2, 6), total("LTO", 1, 10)}, "LTO 1 4/10; opt 1 6/6"},
		{"TypeScript 5", true, []string{x("createProgram", 0, 10) + `,"cat":"program"`, x("processRootFiles", 1, 8), x("emit", 10, 5)},
			"createProgram 1 2/10; emit 1 5/5; processRootFiles 1 8/8"},
		{"TypeScript 7", true, []string{
			x("createProgram", 0, 1) + `,"cat":"program"`, x("checkSourceFiles", 1, 8), x("checkSourceFile", 2, 6) + `,"tid":2`,
			x("emit", 10, 5), x("emit", 11, 3) + `,"tid":3`, x("emitJsFileOrBundle", 11, 2) + `,"tid":4,"args":{"jsFilePath":"a.js"}`,
		}, "checkSourceFile 1 6/6; checkSourceFiles 1 0/0+8; createProgram 1 1/1; emit 2 0/0+8; emitJsFileOrBundle 1 2/2 a.js"},
		{"Bazel", true, []string{
			x("action 'Linking x'", 1, 4) + `,"cat":"critical path component"`, x("ParallelEvaluator.eval", 0, 6) + `,"tid":1`,
			x("Linking x", 1, 4) + `,"tid":2`,
		}, "Linking x 1 4/4; ParallelEvaluator.eval 1 0/0+6"},
		{"rustc", true, []string{
			x("join_worker_thread", 0, 5) + `,"cat":"GenericActivity"`, x("typeck", 0, 4) + `,"tid":1,"cat":"Query"`,
			x("typeck", 1, 3) + `,"tid":2,"cat":"QueryBlocked"`,
		}, "join_worker_thread 1 0/0+5; typeck 2 4/4+3"},
		{"a header's path", true, []string{x("Source", 0, 1) + detail("lib/../a.h"), x("Frontend", 0, 2)},
			"Frontend 1 1/2; Source 1 1/1 a.h"},
		{"another program's path", true, []string{x("get", 0, 1) + detail("http://h/../a.js:1:2")}, "get 1 1/1 http://h/../a.js:1:2"},
		{"spellings", true,
			[]string{
				`"ph":"X","name":"A","pid":1,"tid":"2","ts":"0","dur":1e1`,
				`"ph":"X","name":"\u0042","pid":1.0,"tid":2,"ts":2.5E+0,"dur":0.25,"args":null`,
			},
			"A 1 9.75/10; B 1 0.25/0.25"},
		{"epoch fractions", true, []string{`"ph":"B","name":"A","ts":1798202706277627.2`, `"ph":"E","ts":1.798202706277627301e15`},
			"A 1 0.101/0.101"},
		{"other phases", true, []string{x("A", 0, 1), `"ph":"i","name":"I"`, `"ph":"C","ts":1,"args":{"n":[1]}`, ``}, "A 1 1/1"},
		{"loose ends", true, []string{mk("E", "A", 0), x("B", 1, 1), mk("B", "C", 3), x("D", 4, -1)},
			"B 1 1/1; left out 3 event(s) that never ended or never began"},
		{"the go command", true, []string{
			x("exec.Builder.Do (go build )", 0, 10), x("Executing action (build a/b)", 0, 6) + `,"tid":1`,
			x("Executing action (build check cache c [c.test])", 0, 2) + `,"tid":2`, x("modload.loadImport d", 11, 1),
		}, "build 1 6/6 a/b; build check cache 1 2/2 c [c.test]; exec.Builder.Do 1 0/0+10 go build; modload.loadImport 1 1/1 d"},
	} {
		t.Run(c.name, func(t *testing.T) {
			rng := rand.New(rand.NewPCG(1, 2))
			for range 100 {
				if got := rows(t, c.events); got != c.want {
					t.Fatalf("%s\ngot  %s\nwant %s", strings.Join(c.events, "\n"), got, c.want)
				}
				if !c.anyOrder {
					break
				}
				rng.Shuffle(len(c.events), func(i, j int) { c.events[i], c.events[j] = c.events[j], c.events[i] })
			}
		})
	}
}

func TestPile(t *testing.T) {
	var p pile[int]
	for _, n := range []int{0, 3, chunkLength, (manyChunks + 1) * chunkLength, 2*chunkLength + 1, 3} {
		var want []int
		for i := range n {
			p.add(i)
			want = append(want, i)
		}
		if p.len() != n || !slices.Equal(p.take(), want) || p.len() != 0 {
			t.Errorf("%d values did not come back", n)
		}
	}
}

// FuzzAsync checks that each async span keeps all of its length as waiting, on a
// lane that it shares with no other at the time, and that no lane is spare.
func FuzzAsync(f *testing.F) {
	f.Add([]byte{0, 9, 1, 2, 3, 0, 3, 4, 3, 0, 9, 1})
	f.Fuzz(func(t *testing.T, data []byte) {
		var (
			events []string
			open   [512]int
			want   time.Duration
		)
		for i := 0; i+1 < len(data); i += 2 {
			start, length, id := int(data[i]), int(data[i+1]), fmt.Sprintf(`"id":%d`, i)
			events = append(events, async("b", "A", start, id), async("e", "A", start+length, id))
			want += time.Duration(length) * time.Microsecond
			for at := range length {
				open[start+at]++
			}
		}
		if len(events) == 0 {
			return
		}
		s := finish(t, events, timeline.Options{Events: true}).Snapshot
		if r := s.Rows[0]; r.Wait != want || r.Self != 0 || r.Count != int64(len(events)/2) {
			t.Errorf("got %+v, want a wait of %v", r, want)
		}
		empty := 0
		for i := 1; i < len(data); i += 2 {
			if data[i] == 0 {
				empty++
			}
		}
		if got, most := len(s.Processes[0].Lanes), slices.Max(open[:]); got < most || got > most+empty {
			t.Errorf("%d lanes for at most %d spans at once", got, most)
		}
	})
}

// FuzzMicros compares micros with exact arithmetic.
func FuzzMicros(f *testing.F) {
	for _, seed := range []string{
		"0", "-1.5", "1798202706277627.2", "14154.45199999999", "1e-3", "5e-4", "1.7E+15", "4611686018427387.904", "1e99", "", ".", "NaN",
	} {
		f.Add(seed)
	}
	decimal := regexp.MustCompile(`^-?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?$`)
	f.Fuzz(func(t *testing.T, text string) {
		got, ok := micros([]byte(text))
		if !decimal.MatchString(text) {
			if ok && !strings.ContainsAny(text, "eE") {
				t.Fatalf("accepted %q", text)
			}
			return
		}
		exact, _ := new(big.Rat).SetString(text)
		want, _ := new(big.Int).SetString(exact.Mul(exact, big.NewRat(1000, 1)).FloatString(0), 10)
		if fits := want.CmpAbs(big.NewInt(maxTime)) <= 0; ok != fits || ok && got != time.Duration(want.Int64()) {
			t.Errorf("micros(%q) = %d, %v; want %v", text, got, ok, want)
		}
	})
}
