package snapshot

import (
	"fmt"
	"slices"
	"testing"
)

func names(costs []Cost) (list []string) {
	for _, c := range costs {
		list = append(list, c.Name)
	}
	return list
}

func TestCostsAddUpByName(t *testing.T) {
	var cs Costs
	for range 2 {
		for i := range 100 {
			cs.Add(Cost{Name: fmt.Sprint(i), CPU: 1, Allocated: int64(i)}, Unbounded)
		}
	}
	cs.Add(Cost{Name: "99", Max: 7, Size: 3}, Unbounded)
	cs.Add(Cost{Name: "99", Max: 5, Size: 9}, Unbounded)
	if got, want := cs.First(1, Memory)[0], (Cost{Name: "99", CPU: 2, Allocated: 198, Max: 7, Size: 3}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestCostsKeepTheLeaderOfEachMeasure(t *testing.T) {
	var cs Costs
	for _, c := range []Cost{
		{Name: "allocator", Allocated: 9}, {Name: "holder", Peak: 9},
		{Name: "caller", Cumulative: 9}, {Name: "hot", CPU: 1e6, Cumulative: 1e6},
	} {
		cs.Add(c, 2)
	}
	for i := range 1000 {
		cs.Add(Cost{Name: fmt.Sprint(i), CPU: 5, Cumulative: 5, Allocated: 1}, 2)
	}
	if got := names(cs.Top(1)); !slices.Equal(got, []string{"hot", "allocator", "caller", "holder"}) || len(cs.list) > 12 {
		t.Errorf("got %q of %d", got, len(cs.list))
	}
}

func TestCostsKeepOneThatIsNeverAmongTheDearest(t *testing.T) {
	var cs Costs
	for round := range 1000 {
		cs.Add(Cost{Name: "steady", CPU: 9}, 20)
		for i := range 10 {
			cs.Add(Cost{Name: fmt.Sprint(round, "-", i), CPU: 10}, 20)
		}
	}
	if first := cs.First(1, CPU)[0]; first.Name != "steady" || first.CPU > 9000 || first.CPU < 8900 {
		t.Errorf("got %+v", first)
	}
}
