package read

import "io"

// A trace's spans are held until it ends, so memory goes by how much has been read
// of the files that are open. These limits keep that under 100 MiB plus the two
// largest files, on any number of cores.
const (
	maxWorkers = 16
	// Half of the workers may go on past smallFile bytes, a quarter past twice that,
	// and so on for each tier.
	smallFile = 4 << 20
	tiers     = 3
)

// A throttle holds a semaphore for each tier.
type throttle [tiers]chan struct{}

func newThrottle() *throttle {
	var t throttle
	for i := range t {
		t[i] = make(chan struct{}, maxWorkers>>(i+1))
	}
	return &t
}

// A meter passes on one file's content as a throttle allows. It counts what comes,
// since the size of a pipe or a compressed file is not known in advance.
type meter struct {
	throttle *throttle
	src      io.Reader
	read     int64
	held     int // how many tiers it has entered
}

func (m *meter) of(src io.Reader) io.Reader {
	m.src = src
	return m
}

func (m *meter) Read(p []byte) (int, error) {
	for ; m.held < tiers && m.read >= smallFile<<m.held; m.held++ {
		m.throttle[m.held] <- struct{}{}
	}
	n, err := m.src.Read(p)
	m.read += int64(n)
	return n, err
}

// release lets other files go on, and reports whether this one was large.
func (m *meter) release() (large bool) {
	for _, tier := range m.throttle[:m.held] {
		<-tier
	}
	large = m.held > 0
	*m = meter{throttle: m.throttle}
	return large
}
