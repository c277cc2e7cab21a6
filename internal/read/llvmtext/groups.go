package llvmtext

import (
	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/report"
)

// Tidy is the group of clang-tidy's checks.
var Tidy = report.Group{Name: "clang-tidy", Title: "clang-tidy checks profiling"}

// groups lists the tables of LLVM's tools, beyond passes and analyses. Text has
// only the titles of groups and the labels of timers, and JSON only their names.
var groups = []struct {
	report.Group
	labels map[string]string
}{
	{report.Group{Name: "clang", Title: "Clang time report"}, map[string]string{
		"frontend": "Front end", "irgen": "LLVM IR generation", "optimizer": "Optimizer", "codegen": "Machine code generation",
	}},
	{report.Group{Name: "frontend", Title: "Clang front-end time report"}, map[string]string{"frontend": "Clang front-end timer"}},
	{report.Group{Name: "regalloc", Title: "Register Allocation"}, map[string]string{
		"seed": "Seed Live Regs", "evict": "Evict", "spill": "Spiller",
		"global_split": "Global Splitting", "local_split": "Local Splitting",
	}},
	{report.Group{Name: "sdag", Title: "Instruction Selection and Scheduling"}, map[string]string{
		"combine1": "DAG Combining 1", "combine2": "DAG Combining 2",
		"combine_lt": "DAG Combining after legalize types", "combine_lv": "DAG Combining after legalize vectors",
		"legalize": "DAG Legalization", "legalize_vec": "Vector Legalization",
		"legalize_types": "Type Legalization", "legalize_types2": "Type Legalization 2",
		"isel": "Instruction Selection", "sched": "Instruction Scheduling",
		"emit": "Instruction Creation", "cleanup": "Instruction Scheduling Cleanup",
	}},
	{report.Group{Name: "dwarf", Title: "DWARF Emission"}, map[string]string{
		"emit": "Debug Info Emission", "write_exception": "DWARF Exception Writer",
	}},
	{report.Group{Name: "irparse", Title: "LLVM IR Parsing"}, map[string]string{"parse": "Parse IR"}},
	{report.Group{Name: "misc", Title: "Miscellaneous Ungrouped Timers"}, map[string]string{
		"codegen": "Code Generation Time", "irgen": "LLVM IR Generation Time",
	}},
	{Tidy, nil},
}

func groupTitled(title string) report.Group {
	for _, g := range groups {
		if g.Title == title {
			return g.Group
		}
	}
	return report.Group{Name: snapshot.GroupName(title), Title: title}
}

// asPrinted returns a timer of -stats-json as a table would show it. Another
// program's group of the same name is left as it is.
func asPrinted(group, name string) (report.Group, string) {
	for _, g := range groups {
		if label, ok := g.labels[name]; g.Name == group && ok {
			return g.Group, label
		}
	}
	if group == Tidy.Name {
		return Tidy, name
	}
	return report.Group{Name: group, Title: snapshot.GroupTitle(group)}, name
}
