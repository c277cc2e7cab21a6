package flush

import (
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/passtime/passtime/internal/config"
)

var (
	// interrupts is not nil while -time-on-interrupt is set. Only updateInterrupts uses it.
	interrupts chan os.Signal
	// interrupted takes the place of Global at a signal, unless it is nil. It is guarded by flushMu.
	interrupted func()
)

func init() { config.ProvideListener(updateInterrupts) }

// OnInterrupt has -time-on-interrupt call f rather than [Global], for a program that reports
// in a way of its own. Nil undoes that. It does not return once a signal is ending the program.
func OnInterrupt(f func()) {
	flushMu.Lock()
	defer flushMu.Unlock()
	interrupted = f
}

// NotifyStop relays SIGINT and SIGTERM to c. One that the program was started to ignore, as a
// background job ignores SIGINT, stays ignored.
func NotifyStop(c chan<- os.Signal) {
	for _, sig := range slices.DeleteFunc([]os.Signal{os.Interrupt, syscall.SIGTERM}, signal.Ignored) {
		signal.Notify(c, sig)
	}
}

// Run runs cmd, and passes the signals on to it.
func Run(cmd *exec.Cmd, signals <-chan os.Signal) error {
	if err := cmd.Start(); err != nil {
		return err
	}
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	for {
		select {
		case sig := <-signals:
			_ = cmd.Process.Signal(sig) // it may have gone already
		case err := <-ended:
			return err
		}
	}
}

// updateInterrupts starts or stops listening for the signals.
func updateInterrupts(action config.Interrupt) {
	switch {
	case action != "" && interrupts == nil:
		interrupts = make(chan os.Signal, 1)
		NotifyStop(interrupts)
		go flushOnInterrupt(interrupts)
	case action == "" && interrupts != nil:
		signal.Stop(interrupts)
		close(interrupts)
		interrupts = nil
	}
}

const (
	// A signal that follows another this closely is the same request: a terminal sends Ctrl-C to
	// every process of a job, and their parents often pass it on as well.
	echoTime = 200 * time.Millisecond
	// handlerTime is how long a program's own handler has, before the signal is sent again.
	handlerTime = 500 * time.Millisecond
)

func flushOnInterrupt(signals chan os.Signal) {
	sig, ok := <-signals
	if !ok {
		return
	}
	ends, came := config.Current().OnInterrupt == config.FlushAndEnd, time.Now()
	release := func() { signal.Stop(signals) }
	if ends {
		release = func() { signal.Reset(os.Interrupt, syscall.SIGTERM) }
	}
	time.AfterFunc(echoTime, release) // a second one then ends the program at once
	flushMu.Lock()
	if interrupted != nil {
		interrupted()
	} else {
		_ = flush(false) // it has printed any error
	}
	if !ends { // otherwise it is held for good, so that no second report is begun
		flushMu.Unlock()
		// There is no telling whether the program listens too. If not, the second signal ends it.
		time.Sleep(handlerTime - time.Since(came))
	}
	release()
	if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(sig) == nil {
		if !ends {
			return
		}
		time.Sleep(time.Second) // for it to arrive
	}
	// Windows cannot send it, and the first process of a container is immune.
	if sig == os.Interrupt {
		os.Exit(128 + 2)
	}
	os.Exit(128 + 15)
}
