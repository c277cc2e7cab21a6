package child

import (
	"os/exec"
	"time"
)

// RunBriefly is [Supervisor.Run] without its care for signals, which costs a process. It is for a
// process that stands in for cmd, and that any signal to their group may end along with it.
func RunBriefly(cmd *exec.Cmd) (Result, error) {
	result := Result{Start: time.Now()}
	if err := cmd.Start(); err != nil {
		return startFailure(cmd, err)
	}
	inherited := inheritedResident()
	_ = cmd.Wait() // its state says how it went
	result.finish(cmd.ProcessState, time.Now(), inherited)
	return result, nil
}
