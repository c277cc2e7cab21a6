package testlog

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

var epoch = time.Unix(1e9, 0)

// times returns each run's own time, if it has any.
func times(b *Binary) string {
	own := make([]time.Duration, len(b.Runs))
	for _, s := range b.Stretches {
		own[s.Run] += s.End.Sub(s.Start)
	}
	var all []string
	for i, r := range b.Runs {
		if r.Unfinished {
			r.Name += "!"
		}
		if own[i] > 0 {
			all = append(all, fmt.Sprint(r.Name, "=", own[i].Round(100*time.Millisecond).Seconds()))
		}
	}
	return strings.Join(all, " ")
}

func seconds(text string) time.Duration {
	d, err := time.ParseDuration(text + "s")
	if err != nil {
		return -1
	}
	return d
}

func TestEvents(t *testing.T) {
	// An event is its second, action, test and Elapsed. A dash is none.
	for name, c := range map[string]struct{ events, want string }{
		"a pause is not its time": {
			"0 start - -  1 run A -  2 pause A -  2 run B -  5 pass B 3  5 cont A -  7 pass A 3  8 pass - 8",
			"(outside tests)=2 A=3 B=3",
		},
		"a subtest counts once, and may have a slash": {
			"0 run A -  1 run A/x/y -  3 fail A/x/y 2  4 fail A 4  4 fail - 4",
			"A=2 A/x/y=2",
		},
		"an end that was held back": {
			"0 run A -  0 pause A -  0 run B -  0 pause B -  0 cont A -  0 cont B -  5 pass A 1  5 pass B 5  5 pass - 5",
			"A=1 B=5",
		},
		"a wait for a place is no one's": {
			"0 run A -  1 run A/x -  1 pause A/x -  4 cont A/x -  6 pass A/x 2  6 pass A 1  6 pass - 6",
			"A=1 A/x=2",
		},
		"a timeout": {
			"0 run A -  1 run A/x -  9 fail - 9",
			"A!=1 A/x!=8",
		},
		"a log that is cut short": {
			"0 run A -  1 pass A 1  1 run B -  4 output B -",
			"A=1 B!=3",
		},
		"a test that is repeated": {
			"0 run A -  1 pass A 1  1 run A -  3 pass A 2  3 pass - 3",
			"A=1 A=2",
		},
		"no times": {
			"- run A -  - run A/x -  - pass A/x 2  - pass A 3  - run B -  - skip B 1  - pass - -",
			"A=1 A/x=2 B=1",
		},
	} {
		var log Log
		for words := range slices.Chunk(strings.Fields(c.events), 4) {
			e := Event{Package: "p", Action: words[1], Test: strings.Trim(words[2], "-"), Elapsed: seconds(words[3])}
			if at := seconds(words[0]); at >= 0 {
				e.Time = epoch.Add(at)
			}
			log.Add(e)
		}
		if got := times(log.Binaries()[0]); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestPackagesThatDidNotRun(t *testing.T) {
	var log Log
	for _, e := range []Event{
		{Package: "cached", Action: "run", Test: "A"}, {Package: "cached", Action: "pass", Test: "A", Elapsed: time.Hour},
		{Package: "cached", Action: "output", Output: "ok  \tcached\t(cached)\n"}, {Package: "cached", Action: "pass"},
		{Package: "untested", Action: "start"}, {Package: "untested", Action: "skip"},
		{Package: "broken", Action: "start"}, {Package: "broken", Action: "fail"},
	} {
		log.Add(e)
	}
	if all := log.Binaries(); len(all) != 1 || !all[0].Cached || len(all[0].Stretches) > 0 {
		t.Errorf("got %+v", all)
	}
}

func TestProbeSharesCPUTime(t *testing.T) {
	var log string
	for _, e := range []struct {
		event   string
		at, cpu time.Duration
		word    string
	}{
		{"main", 1, 1, ""}, {"run", 2, 1, "A"}, {"pause", 2, 1, "A"}, {"run", 2, 1, "B"}, {"pause", 2, 1, "B"},
		{"cont", 2, 1, "A"}, {"cont", 2, 1, "B"}, {"stop", 4, 5, "A"}, {"stop", 5, 6, "B"},
	} {
		log += fmt.Sprintln(e.event, epoch.Add(e.at*time.Second).UnixNano(), int64(e.cpu*time.Second), e.word)
	}
	b, err := FromProbe("p", log+"run 17", epoch, epoch.Add(6*time.Second))
	if err != nil {
		t.Fatal(err)
	}
	cpu := map[string]time.Duration{}
	for _, s := range b.Stretches {
		cpu[b.Runs[s.Run].Name] += s.CPU
	}
	if got, want := fmt.Sprint(times(b), " ", cpu), "init=1 TestMain=2 A=2 B=3 map[A:2s B:3s TestMain:0s init:1s]"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if _, err := FromProbe("p", "run soon\n", epoch, epoch); err == nil {
		t.Error("a broken event was read")
	}
}
