// Package oracle measures how true the schedule's forecasts are. It has no API.
//
// It makes up programs from seeds, really halves each of their passes, and sets what that saved beside the forecast.
// Recording needs an idle machine. Scoring only reads what was recorded, so it gives the same figures on any machine,
// and can be repeated after each change to the reader:
//
//	go test ./bench/oracle -run '^$' -bench Record -timeout 30m -args -folder=/tmp/oracle -seeds=1-150
//	go test ./bench/oracle -run '^$' -bench Score -args -folder=/tmp/oracle [-seeds=1-50] [-misses]
//	go test ./bench/oracle -run '^$' -bench Shrink -timeout 30m -args -folder=/tmp/oracle -seeds=17
//
// The folder has one of its own for each seed, which holds:
//
//	case.json      the program, and how long each run of it took
//	spans.trace    the schedule of one run
//	nospans.trace  that of a run without spans, in which a pass is only the function main.PASS
//
// With -hog, Record traces the programs of the folder that compute once more, into busy.trace, while another process keeps
// a core busy. Score then sets the forecasts from those beside the same real savings, both as parts of their runs.
//
// Shrinking runs ever smaller programs for as long as one still misses, and keeps the last beneath shrunk/ in the folder.
// That can be scored as any folder can.
package oracle
