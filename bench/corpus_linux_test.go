package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
)

const traceSize = 1e6

// containers are the types that the sources instantiate, one for each source.
var containers = []string{"vector", "deque", "list", "set", "multiset", "unordered_set"}

const source = `#include <algorithm>
#include <deque>
#include <list>
#include <set>
#include <string>
#include <unordered_set>
#include <vector>
long count(const std::vector<std::string> &words, const std::string &word) {
	std::%s<std::string> all(words.begin(), words.end());
	return std::count(all.begin(), all.end(), word);
}
`

// makeCorpus fills a new folder in dir with links to a few real traces, and
// returns it and their total size.
func makeCorpus(dir, clang string, files int) (corpus string, size int64, err error) {
	corpus = filepath.Join(dir, "traces")
	if err := os.MkdirAll(corpus, 0o777); err != nil {
		return "", 0, err
	}
	granularity := 32
	for i, container := range containers {
		base := filepath.Join(dir, container)
		if err := os.WriteFile(base+".cpp", fmt.Appendf(nil, source, container), 0o666); err != nil {
			return "", 0, err
		}
		var each int64
		granularity, each, err = compile(clang, base, granularity)
		if err != nil {
			return "", 0, err
		}
		for n := i; n < files; n += len(containers) {
			if err := os.Link(base+".json", filepath.Join(corpus, fmt.Sprintf("%05d.json", n))); err != nil {
				return "", 0, err
			}
			size += each
		}
	}
	return corpus, size, nil
}

// compile adjusts the granularity until the trace has about the right size.
func compile(clang, base string, granularity int) (used int, size int64, err error) {
	for tries := 1; ; tries++ {
		cmd := exec.Command(clang, "-O2", "-c", "-ftime-trace", "-ftime-trace-granularity="+strconv.Itoa(granularity),
			"-o", base+".o", base+".cpp")
		if out, err := cmd.CombinedOutput(); err != nil {
			return 0, 0, fmt.Errorf("%s: %w\n%s", clang, err, out)
		}
		info, err := os.Stat(base + ".json")
		if err != nil {
			return 0, 0, err
		}
		ratio := float64(info.Size()) / traceSize
		if ratio > 0.9 && ratio < 1.1 || tries == 6 {
			return granularity, info.Size(), nil
		}
		granularity = max(1, int(float64(granularity)*ratio+0.5))
	}
}
