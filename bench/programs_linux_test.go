package bench

import (
	"fmt"
	"sync"
	"time"

	"github.com/passtime/passtime/registry"
)

// passes runs the passes of a made-up program. One of them may take half as long.
type passes struct {
	*registry.Registry
	halved string
}

func (p passes) length(pass string, ms float64) float64 {
	if pass == p.halved {
		return ms / 2
	}
	return ms
}

// work computes for about so many milliseconds.
func (p passes) work(pass string, input int, ms float64) {
	defer p.Start(pass).Detail(fmt.Sprint(input)).End()
	busy(int(p.length(pass, ms) * 700_000))
}

func (p passes) sleep(pass string, ms float64) {
	defer p.Start(pass).End()
	time.Sleep(time.Duration(p.length(pass, ms) * float64(time.Millisecond)))
}

func atOnce(n int, task func(i int)) {
	var wg sync.WaitGroup
	for i := range n {
		wg.Go(func() { task(i) })
	}
	wg.Wait()
}

// uneven is from 1 to 9, and the same in every run.
func uneven(i int) float64 { return float64(1 + i*i%17/2) }

var madeUp = []struct {
	name string
	run  func(passes)
}{
	{"phases", func(p passes) {
		p.work("serial", 0, 60)
		atOnce(2, func(i int) { p.work([]string{"main", "beside"}[i], i, []float64{80, 30}[i]) })
		p.sleep("sleeps", 60)
		atOnce(40, func(i int) { p.work("parallel", i, 4) })
		var mu sync.Mutex
		atOnce(20, func(i int) {
			mu.Lock()
			defer mu.Unlock()
			p.work("locked", i, 3)
		})
		// Halving the last of a group helps only until the one before it decides.
		atOnce(2, func(i int) { p.work([]string{"last", "nearly"}[i], i, []float64{90, 75}[i]) })
	}},
	{"semaphore", func(p passes) {
		slots := make(chan struct{}, 2)
		atOnce(60, func(i int) {
			slots <- struct{}{}
			defer func() { <-slots }()
			p.work("parse", i, uneven(i))
			if i%10 == 0 {
				p.work("rare", i, 30)
			}
			p.sleep("read", 2)
		})
	}},
	{"pool", func(p passes) {
		jobs := make(chan int)
		go func() {
			for i := range 80 {
				jobs <- i
			}
			close(jobs)
		}()
		atOnce(2, func(int) {
			for i := range jobs {
				p.work([]string{"even", "odd"}[i%2], i, uneven(i)*float64(1+2*(i%2)))
			}
		})
		p.work("link", 0, 50)
	}},
	{"pipeline", func(p passes) {
		lexed, checked := make(chan int, 4), make(chan int, 4)
		go func() {
			for i := range 60 {
				p.work("lex", i, 2)
				lexed <- i
			}
			close(lexed)
		}()
		go func() {
			for i := range lexed {
				p.work("check", i, 6)
				checked <- i
			}
			close(checked)
		}()
		for i := range checked {
			p.sleep("write", 3)
			p.work("emit", i, 1)
		}
	}},
}

// manyPasses has workers take brief tasks from a channel, and finish each under a lock.
func manyPasses(r *registry.Registry, tasks int) {
	var timers [200]*registry.Timer
	for i := range timers {
		timers[i] = r.Timer(fmt.Sprint("pass", i))
	}
	jobs := make(chan int)
	go func() {
		for i := range tasks {
			jobs <- i
		}
		close(jobs)
	}()
	var mu sync.Mutex
	atOnce(8, func(int) {
		for i := range jobs {
			span := timers[i%len(timers)].Start()
			busy(2000)
			mu.Lock()
			busy(200)
			mu.Unlock()
			span.End()
		}
	})
}
