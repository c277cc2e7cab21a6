package goroutine

import "runtime"

// Tracebacks returns one for each of the program's goroutines. It stops the world meanwhile.
func Tracebacks() []byte {
	for size := 2048 * runtime.NumGoroutine(); ; size *= 4 {
		buf := make([]byte, size)
		if n := runtime.Stack(buf, true); n < size {
			return buf[:n]
		}
	}
}
