package read

import (
	"github.com/passtime/passtime/internal/analyze"
	"github.com/passtime/passtime/internal/read/damage"
	"github.com/passtime/passtime/internal/read/llvmtext"
	"github.com/passtime/passtime/internal/read/mlir"
	"github.com/passtime/passtime/internal/read/scan"
)

func (r *reader) addMLIR(t *llvmtext.Table) {
	s, warnings := mlir.Snapshot(t)
	r.warnOnce(warnings)
	if len(s.Rows) > 0 {
		r.addTable(&analyze.Summary{Snapshot: s})
	}
}

// An mlirParser reads MLIR's -mlir-timing with -mlir-output-format=json.
type mlirParser struct {
	r     *reader
	found bool
}

func (p *mlirParser) begin() { p.found = false }

func (p *mlirParser) stream(key string) (bool, error) {
	p.found = key == "" && mlir.IsJSON(p.r.stream.Peek(sniffSize))
	if !p.found {
		return false, nil
	}
	_, err := p.r.stream.Value(scan.MaxValue)
	return true, err
}

func (p *mlirParser) member(string, []byte) error { return nil }

func (p *mlirParser) end(fault error) (bool, error) {
	if !p.found || fault != nil {
		return p.found, fault
	}
	data := p.r.stream.Marked()
	t, err := mlir.Table(data)
	if err != nil {
		return true, damage.Shift(err, p.r.stream.Offset()-int64(len(data)))
	}
	p.r.addMLIR(t)
	return true, nil
}
