package program

// A Way is one in which Go programs wait for work. The interpreter's joins.go has the code of each.
type Way string

// The ways.
const (
	WaitGroup     Way = "waitgroup"
	ErrGroup      Way = "errgroup"
	ErrGroupLimit Way = "errgroup-limit"
	Results       Way = "results"
	Futures       Way = "futures"
	Select        Way = "select"
	Context       Way = "context"
	Cond          Way = "cond"
	Once          Way = "once"
	SingleFlight  Way = "singleflight"
	Lock          Way = "lock"
	Semaphore     Way = "semaphore"
	Pool          Way = "pool"
	Pipeline      Way = "pipeline"
	Timer         Way = "timer"
	Pull          Way = "pull"
	Detached      Way = "detached"

	Pipe    Way = "pipe"
	Polling Way = "polling"
	Ticker  Way = "ticker"

	// Mixed is the way of a program whose joins are of several Ordinary ways.
	Mixed Way = "mixed"
)

// Ordinary lists the ways for which a forecast should be given, and Hidden those for which it may be withheld.
var (
	Ordinary = []Way{
		WaitGroup, ErrGroup, ErrGroupLimit, Results, Futures, Select, Context, Cond, Once, SingleFlight,
		Lock, Semaphore, Pool, Pipeline, Timer, Pull, Detached,
	}
	Hidden = []Way{Pipe, Polling, Ticker}
)

// MostSelected is the number of branches that a join by Select can have.
const MostSelected = 4
