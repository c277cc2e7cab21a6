package recording

import (
	"io/fs"
	"math"
	"os"
	"path"
	"runtime"
	"strconv"
	"strings"
)

// cores returns how many the process can keep busy. The runtime makes GOMAXPROCS at least 2 whatever a
// container's quota is, and a program may set it higher.
func cores() int {
	if runtime.GOOS != "linux" {
		return runtime.NumCPU()
	}
	return int(min(float64(runtime.NumCPU()), math.Ceil(quota(os.DirFS("/")))))
}

// quota returns the cores that the process's control group and those above it allow, or infinity.
// A container sees its own group as the root.
func quota(root fs.FS) float64 {
	read := func(names ...string) string {
		data, _ := fs.ReadFile(root, path.Join(names...)) // a file that is missing sets no limit
		return string(data)
	}
	least := math.Inf(1)
	for line := range strings.Lines(read("proc/self/cgroup")) {
		_, rest, _ := strings.Cut(strings.TrimSpace(line), ":")
		controllers, group, _ := strings.Cut(rest, ":")
		if controllers != "" && !strings.Contains(","+controllers+",", ",cpu,") {
			continue
		}
		for group = path.Join("/", group); ; group = path.Dir(group) {
			dir := path.Join("sys/fs/cgroup", controllers, group)
			limit := read(dir, "cpu.max")
			if controllers != "" { // version 1
				limit = read(dir, "cpu.cfs_quota_us") + " " + read(dir, "cpu.cfs_period_us")
			}
			least = min(least, ratio(limit))
			if group == "/" {
				break
			}
		}
	}
	return least
}

// ratio divides the first of two positive numbers by the second. It returns infinity for any other text.
func ratio(text string) float64 {
	fields := strings.Fields(text)
	if len(fields) != 2 {
		return math.Inf(1)
	}
	allowed, _ := strconv.ParseInt(fields[0], 10, 64)
	period, _ := strconv.ParseInt(fields[1], 10, 64)
	if allowed <= 0 || period <= 0 {
		return math.Inf(1)
	}
	return float64(allowed) / float64(period)
}
