package schedule

import (
	"cmp"
	"slices"
	"time"

	"github.com/passtime/passtime/internal/render/units"
)

// forecast works out the savings and the elapsed time on other numbers of cores, from those of the parts.
func (c *composition) forecast() {
	// What the parts with no forecast could add is lost in the others' error, unless they are this long together.
	negligible := c.Elapsed / 50
	var noSavings, noCores time.Duration
	for _, p := range c.all {
		p.index()
		if !p.hasSavings() {
			noSavings += p.Elapsed
		}
		if len(p.Forecast) == 0 || p.Cores != c.Cores {
			noCores += p.Elapsed
		}
	}
	for i := range c.Functions {
		c.Functions[i].Rough = c.isTrueOfMuch(&c.Functions[i], func(f *Function) bool { return f.Rough })
	}
	if lost := c.lost(); lost > c.Elapsed/10 {
		c.Withheld = "No forecast: a recording ends early, and any pass may have run in the " + units.Duration(lost) + " that follow. " +
			"A process with hundreds of busy goroutines writes its trace late, so have it call Flush, or study it with go run."
		return
	}
	alone := len(c.all) == 1
	if noCores > negligible || alone {
		for _, p := range c.all {
			c.Withheld = cmp.Or(c.Withheld, p.Withheld)
		}
	}
	if noSavings > negligible || alone && noSavings > 0 {
		return
	}
	for i := range c.Rows {
		c.saveRow(&c.Rows[i])
	}
	c.saveChanges()
	for i := range c.Functions {
		c.saveFunction(&c.Functions[i])
	}

	switch together := overlap(c.roots); {
	case together > negligible:
		c.note("Some processes ran at the same time. The savings take each to have waited for all that ended before it began.")
		c.Withheld = cmp.Or(c.Withheld, "No forecast for other numbers of cores: processes that ran at the same time shared them.")
	case noCores > negligible || alone && noCores > 0:
		c.Withheld = cmp.Or(c.Withheld, "No forecast for other numbers of cores: the processes did not all have the same number.")
	default:
		c.forecastCores()
	}
}

// index readies a part for being asked about each name in the command.
func (p *part) index() {
	p.rows = map[Name]*Row{}
	for i := range p.Rows {
		p.rows[p.Rows[i].Name] = &p.Rows[i]
	}
	p.functions = map[string]*Function{}
	for i := range p.Functions {
		p.functions[p.Functions[i].Name] = &p.Functions[i]
	}
}

func (p *part) hasSavings() bool {
	if len(p.Rows) == 0 {
		return true
	}
	_, ok := p.Rows[0].Rank()
	return ok
}

// overlap returns for how long some siblings, or those beneath them, ran beside others.
func overlap(siblings []*part) (together time.Duration) {
	var reached time.Duration
	for _, p := range siblings {
		together += max(0, min(reached, p.end())-p.begin) + overlap(p.children)
		reached = max(reached, p.end())
	}
	return together
}

// saving returns how much sooner some siblings would end, given what each would save if its children stayed as they are.
func saving(siblings []*part, own func(*part) time.Duration) time.Duration {
	return gain(siblings, func(p *part) time.Duration {
		return own(p) + min(saving(p.children, own), p.slack())
	})
}

// slack returns the most that a part can gain from shorter children. Its replay tells, in the savings of the rows that
// await them: one that falls short of half the wait shows that something else would then hold the part up.
func (p *part) slack() (most time.Duration) {
	for name, led := range p.led {
		if r := p.rows[name]; r != nil {
			if rank, _ := r.Rank(); 20*rank < 9*led {
				led = rank
			}
		}
		most += led
	}
	return most
}

func (c *composition) saveRow(sum *Row) {
	sum.Saving, sum.Range = c.save(func(p *part) (*Row, time.Duration) { return p.rows[sum.Name], p.led[sum.Name] })
}

// isTrueOfMuch reports whether a condition holds in the parts that have over a tenth of a function's time.
func (c *composition) isTrueOfMuch(sum *Function, holds func(*Function) bool) bool {
	var part time.Duration
	for _, p := range c.all {
		if f := p.functions[sum.Name]; f != nil && holds(f) {
			part += f.Time
		}
	}
	return 10*part > sum.Time
}

// saveFunction leaves the saving unknown if the parts in which it is so could add much to it.
func (c *composition) saveFunction(sum *Function) {
	if c.isTrueOfMuch(sum, func(f *Function) bool { return f.Rank() < 0 }) {
		return
	}
	sum.Saving, sum.Range = c.save(func(p *part) (_ *Row, led time.Duration) {
		f := p.functions[sum.Name]
		if f == nil {
			return nil, 0
		}
		for _, d := range p.led {
			led += d
		}
		return f.row(), min(led, f.Awaiting)
	})
}

// save returns a saving over the whole command, or else its range. It is given the row of
// each part, or nil, and how much of the row's time was spent waiting for children.
func (c *composition) save(rowOf func(*part) (r *Row, led time.Duration)) (*time.Duration, *Range) {
	var whole Range
	of := func(figure func(*Range) time.Duration) time.Duration {
		return saving(c.roots, func(p *part) time.Duration {
			r, led := rowOf(p)
			if r == nil {
				return 0
			}
			own, _ := r.Rank()
			if r.Range != nil {
				whole.Why = cmp.Or(whole.Why, r.Range.Why)
				own = figure(r.Range)
			}
			return max(0, own-led/2) // a wait for a child is the child's to shorten
		})
	}
	whole.Likely = of(func(r *Range) time.Duration { return r.Likely })
	if whole.Why == "" {
		return &whole.Likely, nil
	}
	whole.Least = of(func(r *Range) time.Duration { return r.Least })
	whole.Most = of(func(r *Range) time.Duration { return r.Most })
	if whole.Most-whole.Least <= c.Elapsed/100 { // the doubt was about a small part of the command
		return &whole.Likely, nil
	}
	return nil, &whole
}

// lost returns the unrecorded time of the path that follows parts which were cut.
func (c *composition) lost() (lost time.Duration) {
	for _, step := range c.Path {
		follows := func(p *part) bool { return p.Cut && p.end() == *step.Start }
		if step.Name == (Name{Name: Unrecorded}) && slices.ContainsFunc(c.all, follows) {
			lost += step.Duration
		}
	}
	return lost
}

func (c *composition) forecastCores() {
	model := slices.IndexFunc(c.all, func(p *part) bool { return p.Cores == c.Cores && len(p.Forecast) > 0 })
	if model < 0 {
		return
	}
	for _, f := range c.all[model].Forecast {
		var shorten func(*part) time.Duration
		shorten = func(p *part) (by time.Duration) {
			if on := p.On(f.Cores); on > 0 && p.Cores == c.Cores {
				by = p.Elapsed - on
				c.SameWorkers = c.SameWorkers || p.SameWorkers
			}
			if len(p.led) > 0 {
				by += gain(p.children, shorten)
			}
			return by
		}
		c.Forecast = append(c.Forecast, Forecast{Cores: f.Cores, Elapsed: max(0, c.Elapsed-gain(c.roots, shorten))})
	}
}
