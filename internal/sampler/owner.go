package sampler

import (
	"time"

	"github.com/passtime/passtime/internal/record/goroutine"
	"github.com/passtime/passtime/internal/record/labels"
	"github.com/passtime/passtime/internal/record/stacks"
	"github.com/passtime/passtime/internal/sampler/place"
)

// ownerOf returns the span that a sample's labels stand for.
func ownerOf(r *stacks.Recorder, sample *cpuSample) place.Owner {
	set := sample.labels
	if sample.at == 0 && set != nil {
		return place.Owner{Node: r.NodeOf(set.Value(labels.PlaceKey)), Input: set.Value(labels.InputKey)}
	}
	for {
		tag := labels.TagOf[stacks.Place](set)
		if tag == nil || !r.Has(tag.Place) {
			return place.Owner{}
		}
		if ended := tag.Life.Ended(); ended == 0 || sample.at <= ended {
			return livingOwner(tag)
		}
		instead, stale := tag.Life.Instead()
		if !stale || instead == set {
			return place.Owner{Node: tag.Place.Node, Ended: true}
		}
		set = instead
	}
}

func livingOwner(tag *labels.Tag[stacks.Place]) place.Owner {
	owner := place.Owner{Node: tag.Place.Node, Input: tag.Input}
	if late := tag.Life.Input(); late != "" && !tag.Described {
		owner.Input = late
	} else if tag.Input == "" {
		owner.Pending = pendingInput{tag.Life}
	}
	return owner
}

// A pendingInput is the input that a span may be given later.
type pendingInput struct{ life *labels.Life }

func (p pendingInput) Input() (input string, ended bool) { return p.life.Input(), p.life.Ended() != 0 }

// A cpuSample is one of the CPU profiler's.
type cpuSample struct {
	stack  []uintptr // innermost first
	cpu    time.Duration
	labels *goroutine.Labels
	at     int64 // by goroutine.Now, or 0 in a build that cannot read labels
}
