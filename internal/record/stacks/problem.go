package stacks

// A ProblemKind is spelled as in package report, which documents them.
type ProblemKind string

// The kinds of problem.
const (
	EndedTwice        ProblemKind = "ended-twice"
	EndedByOuter      ProblemKind = "ended-by-outer"
	NeverEnded        ProblemKind = "never-ended"
	UnmatchedAfter    ProblemKind = "unmatched-after"
	LabelsLimited     ProblemKind = "labels-limited"
	LimitNames        ProblemKind = "limit-names"
	LimitNameLength   ProblemKind = "limit-name-length"
	LimitDetailLength ProblemKind = "limit-detail-length"
	LimitDepth        ProblemKind = "limit-depth"
	LimitNodes        ProblemKind = "limit-nodes"
	LimitRuns         ProblemKind = "limit-runs"
	LimitEvents       ProblemKind = "limit-events"
	LimitStacks       ProblemKind = "limit-stacks"
)

// A Problem is a misuse, or a limit that was reached.
type Problem struct {
	Kind  ProblemKind
	Timer *Timer // may be nil
}

// Problem counts one occurrence of kind, for t if that is not nil.
func (r *Recorder) Problem(kind ProblemKind, t *Timer) {
	p := r.pool.lockStore()
	defer p.mu.Unlock()
	p.store.addProblem(Problem{kind, t}, Tally{Count: 1})
}

func (s *stack) problem(kind ProblemKind, t *Timer) {
	s.addProblem(Problem{kind, t}, Tally{Count: 1})
	s.todo |= stored
}

func (st *store) addProblem(p Problem, t Tally) {
	if st.problems == nil {
		st.problems = map[Problem]Tally{}
	}
	old := st.problems[p]
	t.add(&old)
	st.problems[p] = t
}

// Misuse counts a misuse, and may panic. No lock may be held.
func (r *Recorder) Misuse(kind ProblemKind, t *Timer) {
	r.Problem(kind, t)
	r.raise(Problem{kind, t})
}

// misuse counts a misuse, and leaves any panic until the stack is released.
func (s *stack) misuse(kind ProblemKind, t *Timer) {
	s.problem(kind, t)
	if s.todo&misused == 0 {
		s.todo |= misused
		s.misused = Problem{kind, t}
	}
}

func (r *Recorder) raise(p Problem) {
	if f := r.onMisuse.Load(); f != nil && *f != nil {
		(*f)(p)
	}
}
