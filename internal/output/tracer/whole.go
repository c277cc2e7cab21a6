package tracer

import (
	"encoding/binary"
	"errors"
	"io"
	"os"
)

// ErrEmpty says that a file has no whole generation.
var ErrEmpty = errors.New("the trace is empty")

const headerSize = 16

// The first bytes of a trace's parts, from Go 1.22 on. The runtime's package internal/trace/tracev2 has them.
const (
	EventBatch        = 1  // followed by varints: the generation, the thread, the time and the size
	experimentalBatch = 49 // the same, after one more byte
	EndOfGeneration   = 52
)

// BatchHead is how much of a batch [MeasureBatch] needs.
const BatchHead = 2 + 4*binary.MaxVarintLen64

// LargestBatch is the most that follows a batch's head.
const LargestBatch = 64 << 10

// MeasureBatch returns the lengths of the head and of the whole of the batch that data starts with. Both are 0
// if that is no batch, or is cut short in its head. The end of a generation is a batch of one byte.
func MeasureBatch(data []byte) (head, whole int) {
	switch {
	case len(data) == 0:
		return 0, 0
	case data[0] == EndOfGeneration:
		return 1, 1
	case data[0] == experimentalBatch:
		head = 2
	case data[0] == EventBatch:
		head = 1
	default:
		return 0, 0
	}
	var size uint64
	for range 4 {
		var length int
		size, length = binary.Uvarint(data[min(head, len(data)):])
		if length <= 0 {
			return 0, 0
		}
		head += length
	}
	if size > LargestBatch {
		return 0, 0
	}
	return head, head + int(size)
}

// CutToWhole removes what follows the last whole generation in a file. A process may end in the middle of a write.
func CutToWhole(path string) error {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	whole, err := wholeSize(file)
	if err == nil && whole == 0 {
		err = ErrEmpty
	}
	if err == nil {
		err = file.Truncate(whole)
	}
	return errors.Join(err, file.Close())
}

func wholeSize(file io.ReaderAt) (whole int64, err error) {
	var room [BatchHead]byte
	for at := int64(headerSize); ; {
		n, err := file.ReadAt(room[:], at)
		if err != nil && !errors.Is(err, io.EOF) {
			return 0, err
		}
		_, size := MeasureBatch(room[:n])
		switch {
		case size == 0 && n == len(room):
			return 0, errors.New("the trace has a kind of batch that this passtime does not know")
		case size == 0:
			return whole, nil
		}
		at += int64(size)
		if room[0] == EndOfGeneration {
			whole = at
		}
	}
}
