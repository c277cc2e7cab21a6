package verdict

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/passtime/passtime/internal/analyze/schedule"
)

// The groups of the go command's rows that are not named for a kind of action.
const (
	TestGroup     = "test"
	DownloadGroup = "download"
)

const testInPackage = " in "

// TestName returns the name of a test's row.
func TestName(pkg, test string) schedule.Name {
	if pkg != "" {
		test += testInPackage + pkg
	}
	return schedule.Name{Name: test, Group: TestGroup}
}

// A GoRun is what is known of the go commands of a run, besides their rows and schedule. docs/go.md describes its JSON.
type GoRun struct {
	// Built counts the packages that were compiled, and Cached those that came from the build cache.
	Built  int `json:"built"`
	Cached int `json:"cached"`
	// RunTests counts the packages whose tests ran, and CachedTests those whose result came from the test cache.
	RunTests    int `json:"run_tests"`
	CachedTests int `json:"cached_tests"`
	// Unseen has the packages whose tests ran, but could not be told apart.
	Unseen []string `json:"unseen,omitempty"`
	// Unfinished is the test that had run longest, of those that never ended.
	Unfinished    string        `json:"unfinished,omitempty"`
	UnfinishedFor time.Duration `json:"unfinished_ns,omitempty"`
	// Downloading and Loading are the time before the first action.
	Downloading time.Duration `json:"downloading_ns,omitempty"`
	Loading     time.Duration `json:"loading_ns,omitempty"`
	// Roots has the one with the most time first.
	Roots []Root `json:"roots,omitempty"`
	Peaks []Peak `json:"peaks,omitempty"`
	// Flags has those that it takes to run a test again.
	Flags []string `json:"flags,omitempty"`
}

// A Root is a package that was rebuilt though none that it imports was.
type Root struct {
	Package string `json:"package"`
	// Packages counts it and those that were rebuilt after it, and Time is their compiling. One may follow several roots.
	Packages int           `json:"packages"`
	Time     time.Duration `json:"time_ns"`
}

// A Peak is the most memory that the compiler or linker held for a row.
type Peak struct {
	schedule.Name
	Bytes int64 `json:"bytes"`
}

// SortRoots puts the one with the most time first.
func SortRoots(roots []Root) {
	slices.SortStableFunc(roots, func(a, b Root) int { return cmp.Compare(b.Time, a.Time) })
}

// Add adds other to g, and returns the sum. Either may be nil.
func (g *GoRun) Add(other *GoRun) *GoRun {
	if other == nil {
		return g
	}
	if g == nil {
		g = new(GoRun)
	}
	g.Built += other.Built
	g.Cached += other.Cached
	g.RunTests += other.RunTests
	g.CachedTests += other.CachedTests
	g.Downloading += other.Downloading
	g.Loading += other.Loading
	g.Unseen = append(g.Unseen, other.Unseen...)
	g.Peaks = append(g.Peaks, other.Peaks...)
	g.Roots = append(g.Roots, other.Roots...)
	SortRoots(g.Roots)
	if other.UnfinishedFor > g.UnfinishedFor {
		g.Unfinished = other.Unfinished
		g.UnfinishedFor = other.UnfinishedFor
	}
	if other.RunTests > 0 {
		g.Flags = other.Flags
	}
	return g
}

// Check reports what no analysis gives, in one that was read back.
func (g *GoRun) Check() error {
	least := min(time.Duration(min(g.Built, g.Cached, g.RunTests, g.CachedTests)), g.UnfinishedFor, g.Downloading, g.Loading)
	for _, r := range g.Roots {
		least = min(least, r.Time, time.Duration(r.Packages))
	}
	for _, p := range g.Peaks {
		least = min(least, time.Duration(p.Bytes))
	}
	if least < 0 {
		return errors.New("the go command has a negative duration, count or size")
	}
	return nil
}

// Go is the findings on the go commands of a run.
type Go struct {
	*GoRun
	Elapsed time.Duration
	// Changes has the best of each kind that is worth making, with the largest saving first.
	Changes []schedule.Change
	// AllCached says that it was a build, and that at most it linked or vetted.
	AllCached bool
	// Largest is the compile or link that held the most memory, if the report goes by that.
	Largest *Peak
	// Package has the slow test, if one leads the verdict. Test is empty if that is all of them, or none in particular.
	Package, Test string
}

// addGo adds the findings on the go commands, and takes away those that they put better.
func (e Evidence) addGo(v *Verdict) {
	if e.Go == nil {
		return
	}
	g := &Go{GoRun: e.Go, Elapsed: e.Elapsed}
	v.Go = g
	g.AllCached = g.Built+g.RunTests == 0 && g.Cached > 0 && (v.Fix == nil || v.Fix.Pass.Group == "link" || v.Fix.Pass.Group == "vet")
	if e.By.InBytes() {
		if len(g.Peaks) > 0 && e.PeakHeap == 0 {
			g.Largest = new(slices.MaxFunc(g.Peaks, func(a, b Peak) int { return cmp.Compare(a.Bytes, b.Bytes) }))
			v.Leader = nil
		}
		v.Cores = nil
		return
	}
	var (
		slow  schedule.Name
		least time.Duration // that halving several rows must save, to say more than the Fix does
	)
	switch {
	case v.Fix != nil && !v.Fix.Negligible:
		slow = v.Fix.Pass
		least = v.Fix.Saving * 3 / 2
	case v.Leader != nil:
		slow = schedule.NameOf(v.Leader.Pass.Group, v.Leader.Pass.Name)
	}
	if s := e.Schedule; s != nil {
		g.Elapsed = s.Elapsed
		g.choose(s.Changes, least)
		// With a larger -p and the same cores it would do about as well.
		workers := g.change(schedule.RaiseWorkers)
		if workers != nil && v.Cores != nil && 2*workers.Saving > s.Elapsed-v.Cores.Most.Elapsed {
			v.Cores = nil
		}
	}
	if g.AllCached && (v.Fix == nil || v.Fix.Negligible) {
		v.Cores = nil // there was no work
	}
	if test := g.change(schedule.HalveTest); test != nil {
		slow = schedule.Name{Name: test.Name, Group: TestGroup}
	}
	if slow.Group == TestGroup {
		g.point(slow.Name)
	}
}

// choose keeps the first change of each kind that saves a twentieth of the run, or for an import a fiftieth.
func (g *Go) choose(changes []schedule.Change, leastByHalving time.Duration) {
	for _, c := range changes {
		least := g.Elapsed / 20
		switch c.Kind {
		case schedule.DropImport:
			least = g.Elapsed / 50
		case schedule.HalveTest, schedule.HalvePackage:
			least = max(least, leastByHalving)
		}
		if c.Saving > least && g.change(c.Kind) == nil {
			g.Changes = append(g.Changes, c)
		}
	}
	// A package says nothing more, if one test has most of it.
	test := g.change(schedule.HalveTest)
	if pkg := g.change(schedule.HalvePackage); pkg != nil && test != nil && 2*pkg.Saving < 3*test.Saving {
		g.Changes = slices.DeleteFunc(g.Changes, func(c schedule.Change) bool { return c.Kind == schedule.HalvePackage })
	}
}

func (g *Go) change(kind schedule.ChangeKind) *schedule.Change {
	if at := slices.IndexFunc(g.Changes, func(c schedule.Change) bool { return c.Kind == kind }); at >= 0 {
		return &g.Changes[at]
	}
	return nil
}

// point sets the Package and Test from the name of a row.
func (g *Go) point(row string) {
	test, pkg, named := strings.Cut(row, testInPackage)
	switch {
	case !named && slices.Contains(g.Unseen, row):
		g.Package = row
	case named:
		g.Package = pkg
		g.Test = test
	}
}
