// Package npm times passes as LLVM's new pass manager does: the manager announces
// each pass and analysis to [Callbacks], and a [Handler] turns that into rows.
// Package pipeline is a pass manager that makes these calls.
//
// # Rows
//
// Passes go in the group "pass" and analyses in the group "analysis". A pass may
// run passes, and an analysis may ask for analyses, itself included. Whatever was
// running pauses meanwhile, so the two tables add up.
//
// A pass that only runs other passes gets no row, and appears on the timeline as
// a scope. Those are the passes whose name, up to any '<' or '[', ends in
// PassManager, PassAdaptor, AnalysisManagerProxy, ModuleInlinerWrapperPass or
// DevirtSCCRepeatedPass.
//
// # Goroutines
//
// Any number of goroutines may share one Callbacks and one Handler. Each After
// call must come from the goroutine that made the Before call.
package npm
