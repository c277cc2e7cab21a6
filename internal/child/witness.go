package child

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"time"
)

// A witness is an idle shell in this process's group. Package os/signal does not tell to whom a
// signal was sent. Nobody addresses the witness, so what it receives was sent to the whole group.
//
// Where there is no shell, or once it has failed, the witness is absent and has received nothing.
type witness struct {
	shell     *exec.Cmd // nil if it is absent
	questions *os.File
	answers   *os.File
	lines     *bufio.Scanner // of answers
	// unclaimed has, by number, when it told of each signal that received has yet to report.
	unclaimed map[string][]time.Time
}

// witnessScript prints the number of each signal that it gets, of those in its arguments. It prints
// an empty line when it is ready, and another for each line of input. A shell runs its traps before its
// next command, so every signal that came before a question is printed before the answer.
//
// It ends with its input, and so never outlives this process. A signal also makes read fail.
const witnessScript = `
trap '' TSTP TTIN TTOU
for number do trap "echo $number; trapped=yes" "$number"; done
echo
while trapped=; read -r line && echo || [ "$trapped" ]; do :; done
`

const (
	// witnessPatience bounds the wait for a witness that someone has stopped.
	witnessPatience = 2 * time.Second
	// deliveryTime is how long after the witness this process may hear of the same signal.
	deliveryTime = time.Second
)

func startWitness() *witness {
	w := &witness{unclaimed: map[string][]time.Time{}}
	if shellPath != "" && w.start() == nil {
		w.readAnswer()
	}
	return w
}

func (w *witness) start() error {
	shell := exec.Command(shellPath, "-c", witnessScript, "witness")
	for _, sig := range relayedSignals {
		shell.Args = append(shell.Args, signalNumber(sig))
	}
	shell.Env = []string{} // some variables make a shell run files of the user's

	input, questions, err := os.Pipe()
	if err != nil {
		return err
	}
	defer closeAll(input)
	answers, output, err := os.Pipe()
	if err != nil {
		closeAll(questions)
		return err
	}
	defer closeAll(output)
	shell.Stdin = input
	shell.Stdout = output
	if err := shell.Start(); err != nil {
		closeAll(questions, answers)
		return err
	}
	w.shell = shell
	w.questions = questions
	w.answers = answers
	w.lines = bufio.NewScanner(answers)
	return nil
}

// received reports whether the group has received sig. It says so once for each time.
func (w *witness) received(sig os.Signal) bool {
	if !w.isAbsent() {
		_, _ = w.questions.WriteString("\n") // if that fails, so does the answer
		w.readAnswer()
	}
	number := signalNumber(sig)
	// Two signals that came together may have reached this process as one. The other must not hide a later one.
	for len(w.unclaimed[number]) > 0 {
		told := w.unclaimed[number][0]
		w.unclaimed[number] = w.unclaimed[number][1:]
		if time.Since(told) < deliveryTime {
			return true
		}
	}
	return false
}

func (w *witness) readAnswer() {
	_ = w.answers.SetReadDeadline(time.Now().Add(witnessPatience)) // a pipe has deadlines wherever there is a shell
	for w.lines.Scan() {
		number := w.lines.Text()
		if number == "" {
			return
		}
		w.unclaimed[number] = append(w.unclaimed[number], time.Now())
	}
	w.stop()
}

func (w *witness) isAbsent() bool { return w.shell == nil }

func (w *witness) stop() {
	if w.isAbsent() {
		return
	}
	closeAll(w.questions, w.answers)
	_ = w.shell.Process.Kill() // it may have ended already
	_ = w.shell.Wait()
	w.shell = nil
}

func signalNumber(sig os.Signal) string { return fmt.Sprintf("%d", sig) }

// closeAll is for files whose closing can lose nothing.
func closeAll(files ...*os.File) {
	for _, f := range files {
		_ = f.Close()
	}
}
