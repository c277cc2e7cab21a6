package recording

import (
	"math"
	"testing"
	"testing/fstest"
)

func TestQuota(t *testing.T) {
	const groups = "sys/fs/cgroup/"
	for name, c := range map[string]struct {
		group string
		files map[string]string
		want  float64
	}{
		"container": {"0::/\n", map[string]string{"cpu.max": "150000 100000\n"}, 1.5},
		"outer":     {"0::/ci/job\n", map[string]string{"ci/job/cpu.max": "max 100000\n", "ci/cpu.max": "100000 100000\n"}, 1},
		"version 1": {
			"4:cpuset:/\n3:cpu,cpuacct:/docker/abc\n",
			map[string]string{"cpu,cpuacct/cpu.cfs_quota_us": "50000\n", "cpu,cpuacct/cpu.cfs_period_us": "100000\n"}, 0.5,
		},
		"no limit": {"3:cpu:/\n", map[string]string{"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, math.Inf(1)},
		"damaged":  {"?\n", map[string]string{"cpu.max": "1 0"}, math.Inf(1)},
	} {
		root := fstest.MapFS{"proc/self/cgroup": {Data: []byte(c.group)}}
		for file, text := range c.files {
			root[groups+file] = &fstest.MapFile{Data: []byte(text)}
		}
		if got := quota(root); got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
