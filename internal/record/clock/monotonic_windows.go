package clock

import (
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

var (
	kernel32     = windows.NewLazySystemDLL("kernel32.dll")
	queryCounter = kernel32.NewProc("QueryPerformanceCounter")
	frequency    = sync.OnceValue(func() int64 { return query(kernel32.NewProc("QueryPerformanceFrequency")) })
)

// monotonic returns nanoseconds from the performance counter. The runtime's own
// clock moves only on timer interrupts here, too seldom to calibrate against.
func monotonic() int64 {
	n := query(queryCounter)
	hz := frequency()
	return n/hz*1e9 + n%hz*1e9/hz
}

// query avoids LazyProc.Call, which would move n to the heap.
func query(p *windows.LazyProc) (n int64) {
	_, _, _ = syscall.SyscallN(p.Addr(), uintptr(unsafe.Pointer(&n))) // neither call fails on a system that Go supports
	return n
}
