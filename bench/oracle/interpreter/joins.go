package main

import (
	"context"
	"io"
	"iter"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"
	"golang.org/x/sync/singleflight"

	"github.com/passtime/passtime/bench/oracle/internal/program"
)

// In a real program, different joins are different code. So the oracle compiles this file several times over, with
// another name for this type in each copy. For the same reason no two ways share a go statement or a wait.
type site0 struct{}

func init() {
	var s site0
	sites = append(sites, map[program.Way]func(*program.Join){
		program.WaitGroup:     s.waitGroup,
		program.ErrGroup:      s.errGroup,
		program.ErrGroupLimit: s.errGroup,
		program.Results:       s.results,
		program.Futures:       s.futures,
		program.Select:        s.selectEach,
		program.Context:       s.lastCancels,
		program.Cond:          s.cond,
		program.Once:          s.once,
		program.SingleFlight:  s.singleFlight,
		program.Lock:          s.lock,
		program.Semaphore:     s.semaphore,
		program.Pool:          s.pool,
		program.Pipeline:      s.pipeline,
		program.Timer:         s.timer,
		program.Pull:          s.pull,
		program.Detached:      s.detached,
		program.Pipe:          s.pipe,
		program.Polling:       s.poll,
		program.Ticker:        s.ticker,
	})
}

func (s site0) waitGroup(j *program.Join) {
	var wg sync.WaitGroup
	for i, branch := range j.Branches {
		switch {
		case j.Variant%3 == 0:
			wg.Go(func() { run(branch) })
		case j.Variant%3 == 1 && i == 0: // one group, and two go statements
			wg.Add(1)
			go func() {
				defer wg.Done()
				run(branch)
			}()
		default:
			wg.Add(1)
			go s.member(&wg, branch)
		}
	}
	run(j.Meanwhile)
	wg.Wait()
}

func (site0) member(wg *sync.WaitGroup, branch []program.Step) {
	defer wg.Done()
	run(branch)
}

func (site0) errGroup(j *program.Join) {
	group := new(errgroup.Group)
	if j.Variant%2 == 1 {
		group, _ = errgroup.WithContext(context.Background())
	}
	if j.Limit > 0 {
		group.SetLimit(j.Limit)
	}
	for _, branch := range j.Branches {
		group.Go(func() error {
			run(branch)
			return nil
		})
	}
	run(j.Meanwhile)
	check(group.Wait())
}

func (site0) results(j *program.Join) {
	results := make(chan int, j.Variant%2*len(j.Branches))
	var wg sync.WaitGroup
	for i, branch := range j.Branches {
		wg.Add(1)
		go func() {
			defer wg.Done()
			run(branch)
			results <- i
		}()
	}
	if j.Variant%3 == 0 {
		go func() {
			wg.Wait()
			close(results)
		}()
		run(j.Meanwhile)
		for range results {
		}
		return
	}
	run(j.Meanwhile)
	for range j.Branches {
		<-results
	}
}

func (s site0) futures(j *program.Join) {
	var futures []<-chan struct{}
	for _, branch := range j.Branches {
		futures = append(futures, s.future(branch, j.Variant%2 == 0))
	}
	run(j.Meanwhile)
	for _, done := range futures {
		<-done
	}
}

func (site0) future(branch []program.Step, closes bool) <-chan struct{} {
	done := make(chan struct{}, 1)
	go func() {
		run(branch)
		if closes {
			close(done)
		} else {
			done <- struct{}{}
		}
	}()
	return done
}

func (site0) selectEach(j *program.Join) {
	var done [program.MostSelected]chan struct{}
	for i, branch := range j.Branches {
		done[i] = make(chan struct{}, j.Variant%2)
		go func() {
			run(branch)
			done[i] <- struct{}{}
		}()
	}
	run(j.Meanwhile)
	timeout := time.After(time.Minute)
	for range j.Branches {
		select {
		case <-done[0]:
		case <-done[1]:
		case <-done[2]:
		case <-done[3]:
		case <-timeout:
			check(context.DeadlineExceeded)
		}
	}
}

func (site0) lastCancels(j *program.Join) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	if j.Variant%2 == 1 {
		var stop context.CancelFunc
		ctx, stop = context.WithTimeout(ctx, time.Minute)
		defer stop()
	}
	var finished atomic.Int64
	for _, branch := range j.Branches {
		go func() {
			run(branch)
			if finished.Add(1) == int64(len(j.Branches)) {
				cancel()
			}
		}()
	}
	run(j.Meanwhile)
	<-ctx.Done()
}

func (site0) cond(j *program.Join) {
	changed := sync.NewCond(new(sync.Mutex))
	left := len(j.Branches)
	for _, branch := range j.Branches {
		go func() {
			run(branch)
			changed.L.Lock()
			defer changed.L.Unlock()
			left--
			if j.Variant%2 == 0 {
				changed.Broadcast()
			} else if left == 0 {
				changed.Signal()
			}
		}()
	}
	run(j.Meanwhile)
	changed.L.Lock()
	defer changed.L.Unlock()
	for left > 0 {
		changed.Wait()
	}
}

// once has the other branches need the first, after a step of their own.
func (site0) once(j *program.Join) {
	shared := func() { run(j.Branches[0]) }
	var once sync.Once
	need := func() { once.Do(shared) }
	if j.Variant%2 == 1 {
		need = sync.OnceFunc(shared)
	}
	var wg sync.WaitGroup
	for _, branch := range j.Branches[1:] {
		wg.Go(func() {
			run(branch[:1])
			need()
			run(branch[1:])
		})
	}
	run(j.Meanwhile)
	wg.Wait()
}

// singleFlight is as once, with a cache for those that come late.
func (site0) singleFlight(j *program.Join) {
	var flight singleflight.Group
	var cached atomic.Bool
	load := func() (any, error) {
		if !cached.Load() {
			run(j.Branches[0])
			cached.Store(true)
		}
		return nil, nil
	}
	var wg sync.WaitGroup
	for _, branch := range j.Branches[1:] {
		wg.Go(func() {
			run(branch[:1])
			if j.Variant%2 == 0 {
				_, err, _ := flight.Do("key", load)
				check(err)
			} else {
				check((<-flight.DoChan("key", load)).Err)
			}
			run(branch[1:])
		})
	}
	run(j.Meanwhile)
	wg.Wait()
}

// lock has each branch hold a lock for all but its first step.
func (site0) lock(j *program.Join) {
	var plain sync.Mutex
	var shared sync.RWMutex
	var wg sync.WaitGroup
	for i, branch := range j.Branches {
		var lock sync.Locker = &plain
		if j.Variant%3 == 2 {
			lock = []sync.Locker{&shared, shared.RLocker()}[i%2]
		}
		wg.Go(func() {
			run(branch[:1])
			lock.Lock()
			defer lock.Unlock()
			run(branch[1:])
		})
	}
	run(j.Meanwhile)
	wg.Wait()
}

func (s site0) semaphore(j *program.Join) {
	if j.Variant%3 == 2 {
		s.weighted(j)
		return
	}
	inside := j.Variant%3 == 1
	slots := make(chan struct{}, j.Limit)
	var wg sync.WaitGroup
	for _, branch := range j.Branches {
		if inside {
			time.Sleep(time.Millisecond) // or the order in which they get their slots would differ from run to run
		} else {
			slots <- struct{}{}
		}
		wg.Go(func() {
			if inside {
				slots <- struct{}{}
			}
			defer func() { <-slots }()
			run(branch)
		})
	}
	run(j.Meanwhile)
	wg.Wait()
}

func (site0) weighted(j *program.Join) {
	ctx := context.Background()
	slots := semaphore.NewWeighted(int64(j.Limit))
	for _, branch := range j.Branches {
		check(slots.Acquire(ctx, 1))
		go func() {
			defer slots.Release(1)
			run(branch)
		}()
	}
	run(j.Meanwhile)
	check(slots.Acquire(ctx, int64(j.Limit)))
}

func (site0) pool(j *program.Join) {
	counted := j.Variant%3 == 2
	jobs := make(chan []program.Step, j.Variant%3*len(j.Branches))
	var taken atomic.Int64
	var wg sync.WaitGroup
	for range j.Limit {
		wg.Go(func() {
			if !counted {
				for job := range jobs {
					run(job)
				}
				return
			}
			for n := taken.Add(1); n <= int64(len(j.Branches)); n = taken.Add(1) {
				run(j.Branches[n-1])
			}
		})
	}
	if !counted {
		for _, branch := range j.Branches {
			jobs <- branch
		}
		close(jobs)
	}
	run(j.Meanwhile)
	wg.Wait()
}

// pipeline passes each item through all the branches.
func (s site0) pipeline(j *program.Join) {
	first := make(chan int, j.Rounds)
	for item := range j.Rounds {
		first <- item
	}
	close(first)
	var items <-chan int = first
	for _, branch := range j.Branches {
		items = s.stage(items, branch, []int{0, 1, j.Rounds}[j.Variant%3])
	}
	run(j.Meanwhile)
	for range items {
	}
}

func (site0) stage(in <-chan int, branch []program.Step, buffer int) <-chan int {
	out := make(chan int, buffer)
	go func() {
		defer close(out)
		for item := range in {
			run(branch)
			out <- item
		}
	}()
	return out
}

// timer starts the branches after a delay.
func (site0) timer(j *program.Join) {
	var wg sync.WaitGroup
	wg.Add(len(j.Branches))
	delay := j.Delay
	switch j.Variant % 3 {
	case 0:
		<-time.After(delay)
	case 1:
		ctx, cancel := context.WithTimeout(context.Background(), delay)
		defer cancel()
		<-ctx.Done()
	}
	for _, branch := range j.Branches {
		work := func() {
			defer wg.Done()
			run(branch)
		}
		if j.Variant%3 == 2 {
			time.AfterFunc(delay, work)
		} else {
			go work()
		}
	}
	run(j.Meanwhile)
	wg.Wait()
}

// pull has the first branch make each item, and the second use it.
func (site0) pull(j *program.Join) {
	next, stop := iter.Pull(func(yield func(int) bool) {
		for item := range j.Rounds {
			run(j.Branches[0])
			if !yield(item) {
				return
			}
		}
	})
	defer stop()
	run(j.Meanwhile)
	for _, ok := next(); ok; _, ok = next() {
		run(j.Branches[1])
	}
}

// detached waits for all branches but the first.
func (site0) detached(j *program.Join) {
	go run(j.Branches[0])
	var wg sync.WaitGroup
	for _, branch := range j.Branches[1:] {
		wg.Go(func() { run(branch) })
	}
	run(j.Meanwhile)
	wg.Wait()
}

func (site0) pipe(j *program.Join) {
	r, w, err := os.Pipe()
	check(err)
	for _, branch := range j.Branches {
		go func() {
			run(branch)
			_, err := w.Write([]byte{0})
			check(err)
		}()
	}
	run(j.Meanwhile)
	_, err = io.ReadFull(r, make([]byte, len(j.Branches)))
	check(err)
	check(r.Close())
	check(w.Close())
}

func (site0) poll(j *program.Join) {
	var finished atomic.Int64
	for _, branch := range j.Branches {
		go func() {
			run(branch)
			finished.Add(1)
		}()
	}
	run(j.Meanwhile)
	for finished.Load() < int64(len(j.Branches)) {
		if j.Variant%2 == 0 {
			time.Sleep(j.Delay)
		} else {
			<-time.After(j.Delay)
		}
	}
}

func (site0) ticker(j *program.Join) {
	run(j.Meanwhile)
	ticker := time.NewTicker(j.Delay)
	defer ticker.Stop()
	for range j.Rounds {
		run(j.Branches[0])
		<-ticker.C
	}
}
