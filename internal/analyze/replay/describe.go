package replay

import "github.com/passtime/passtime/internal/analyze/schedule"

// Describe is [Graph.Analyze] for a reader that makes its own forecasts. Those need no dependencies but
// the causes. It calls forecast with the rows in the order of the graph's, and then ranks them.
func (g *Graph) Describe(last TaskID, forecast func(*schedule.Schedule)) *schedule.Schedule {
	a := &analysis{Graph: g, out: &schedule.Schedule{Elapsed: g.Task(last).End(), Cores: max(1, g.Cores), Waits: []schedule.Wait{}}}
	a.joinRows()
	a.sumTasks()
	a.usage = a.measureUsage()
	a.findPath(last)
	forecast(a.out)
	return a.finish()
}
