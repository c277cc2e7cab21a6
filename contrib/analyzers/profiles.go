package analyzers

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/google/pprof/profile"

	"github.com/passtime/passtime/internal/output"
)

// saveProfile replaces a process's CPU profile in one step, since the process may be killed.
func saveProfile(write func(w io.Writer, fresh bool) error, name string) error {
	var data bytes.Buffer
	if write(&data, false) != nil {
		return nil // the program has the profiler itself, as the report will say
	}
	if err := os.WriteFile(name+".new", data.Bytes(), 0o666); err != nil {
		return err
	}
	return os.Rename(name+".new", name)
}

// mergeProfiles writes the sum of the CPU profiles that the processes saved in dir.
func mergeProfiles(w io.Writer, dir string) error {
	names, err := filesIn(dir, profileSuffix)
	if err != nil {
		return err
	}
	if len(names) == 0 {
		return errors.New("no process had the CPU profiler")
	}
	all := make([]*profile.Profile, len(names))
	for i, name := range names {
		data, err := os.ReadFile(name)
		if err != nil {
			return err
		}
		all[i], err = profile.ParseData(data)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	sum, err := profile.Merge(all)
	if err != nil {
		return err
	}
	return sum.Write(w)
}

// keepLargestSchedule copies to path the largest of the schedules that the processes left in dir.
func keepLargestSchedule(dir, path string) error {
	names, err := filesIn(dir, ".trace")
	if err != nil || len(names) == 0 {
		return err
	}
	size := func(name string) int64 {
		info, err := os.Stat(name)
		if err != nil {
			return 0
		}
		return info.Size()
	}
	from, err := os.Open(slices.MaxFunc(names, func(a, b string) int { return cmp.Compare(size(a), size(b)) }))
	if err != nil {
		return err
	}
	defer from.Close() //nolint:errcheck // nothing was written
	to, err := output.CreateSchedule(path, os.Stderr)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	return errors.Join(err, to.Close())
}
