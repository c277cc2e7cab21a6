package spans

import (
	"sync"

	"github.com/passtime/passtime/internal/record/events"
	"github.com/passtime/passtime/internal/record/marks"
	"github.com/passtime/passtime/internal/record/stacks"
)

// A journal writes each batch's spans into the execution trace. Whoever reads the registry collects a batch.
type journal struct {
	mu     sync.Mutex
	isOpen bool
	nodes  int               // how many have been written
	listed map[uint64]string // the open spans that have been written, with their details
}

func (j *journal) setOpen(open bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.isOpen = open
}

// Add is for the registry.
func (j *journal) Add(b *stacks.Batch) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if !j.isOpen || b.Wall == 0 { // ticks of the program's own clock have no place in the trace
		return
	}
	block := marks.Block{Before: b.Before, Tick: b.Tick, Wall: b.Wall, NanosPerTick: float64(b.Rate), Ended: b.Events}
	for _, n := range b.Nodes[j.nodes:] {
		if n.Timer != nil && n.Kind != stacks.Total {
			block.Nodes = append(block.Nodes, describe(n))
		}
	}
	j.nodes = len(b.Nodes)

	listed := make(map[uint64]string, len(j.listed))
	var log events.Log
	for i := range b.Unfinished {
		e := &b.Unfinished[i]
		listed[e.ID] = e.Detail
		if detail, known := j.listed[e.ID]; !known || detail != e.Detail {
			log.Add(e, []byte(e.Detail))
			block.Open = append(block.Open, log.Take()...) // since the next may be of another lane
		}
	}
	j.listed = listed
	block.Write()
}

func describe(n *stacks.Node) marks.Node {
	info := n.Timer.Info()
	described := marks.Node{ID: n.ID, Group: info.Group, Name: info.Name, Title: info.Title, Instance: uint32(info.Instance)}
	if n.Parent != nil {
		described.Parent = n.Parent.ID
	}
	return described
}
