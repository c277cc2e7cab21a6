package clock

import (
	"os"
	"runtime"
	"strings"
)

// systemTrustsCounter defers to Linux, which checks that the cores' counters
// agree and picks another clock source when they don't.
func systemTrustsCounter() bool {
	if runtime.GOOS != "linux" && runtime.GOOS != "android" {
		return true
	}
	return isKernelSource("/sys/devices/system/clocksource/clocksource0/current_clocksource")
}

func isKernelSource(file string) bool {
	name, err := os.ReadFile(file)
	return err == nil && strings.TrimSpace(string(name)) == kernelName
}
