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
	lines     *bufio.Scanner  // of answers
	unclaimed map[string]bool // the numbers of the signals that received has yet to report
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

// witnessPatience bounds the wait for a witness that someone has stopped.
const witnessPatience = 2 * time.Second

func startWitness() *witness {
	w := &witness{unclaimed: map[string]bool{}}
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

// received reports whether the group has received sig since the last time that was asked.
func (w *witness) received(sig os.Signal) bool {
	if !w.isAbsent() {
		_, _ = w.questions.WriteString("\n") // if that fails, so does the answer
		w.readAnswer()
	}
	number := signalNumber(sig)
	defer delete(w.unclaimed, number)
	return w.unclaimed[number]
}

func (w *witness) readAnswer() {
	_ = w.answers.SetReadDeadline(time.Now().Add(witnessPatience)) // a pipe has deadlines wherever there is a shell
	for w.lines.Scan() {
		number := w.lines.Text()
		if number == "" {
			return
		}
		w.unclaimed[number] = true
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
