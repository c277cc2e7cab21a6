package global

import (
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/passtime/passtime/internal/config"
)

var (
	// interrupts is not nil while -time-on-interrupt is set. It is guarded by mu.
	interrupts chan os.Signal
	// interrupted takes the place of Flush at a signal, unless it is nil. It is guarded by flushMu.
	interrupted func()
)

// OnInterrupt has -time-on-interrupt call f rather than [Flush], for a program that reports
// in a way of its own. Nil undoes that. It does not return once a signal is ending the program.
func OnInterrupt(f func()) {
	flushMu.Lock()
	defer flushMu.Unlock()
	interrupted = f
}

// listen starts or stops listening for the signals. One that the program was started to ignore, as a
// background job ignores SIGINT, stays ignored.
func listen(action config.Interrupt) {
	switch {
	case action != "" && interrupts == nil:
		interrupts = make(chan os.Signal, 1)
		for _, sig := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
			if !signal.Ignored(sig) {
				signal.Notify(interrupts, sig)
			}
		}
		go flushOnInterrupt(interrupts)
	case action == "" && interrupts != nil:
		signal.Stop(interrupts)
		close(interrupts)
		interrupts = nil
	}
}

// A signal that follows another this closely is the same request: a terminal sends Ctrl-C to
// every process of a job, and their parents often pass it on as well.
const echoTime = 200 * time.Millisecond

func flushOnInterrupt(signals chan os.Signal) {
	sig, ok := <-signals
	if !ok {
		return
	}
	v, _ := Current()
	ends := v.OnInterrupt == config.FlushAndEnd
	release := func() { signal.Stop(signals) }
	if ends {
		release = func() { signal.Reset(os.Interrupt, syscall.SIGTERM) }
	}
	time.AfterFunc(echoTime, release) // a second one then has its usual effect
	flushMu.Lock()
	if interrupted != nil {
		interrupted()
	} else {
		_ = drain(false) // it has printed any error
	}
	if !ends { // otherwise the lock is held for good, so that no second report is begun
		flushMu.Unlock()
		return
	}
	release()
	if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(sig) == nil {
		time.Sleep(time.Second) // for it to arrive
	}
	// Windows cannot send it, and the first process of a container is immune.
	if sig == os.Interrupt {
		os.Exit(128 + 2)
	}
	os.Exit(128 + 15)
}
