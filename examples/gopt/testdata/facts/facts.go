// Package facts has a little work for every pass.
package facts

type sizer interface{ size() int }

type box struct{ n int }

func (b box) size() int { return b.n }

func fail() { panic("negative") }

func sum(n, a, b int) (total int) {
	verbose, step := false, 1
	if verbose {
		step = n
	}
	if n < 0 {
		fail()
	}
	for i := 0; i < n; i += step {
		total += a*b + a*b
	}
	var s sizer = box{total}
	return s.size()
}
