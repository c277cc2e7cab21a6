package clean

import "testing"

func TestPrintable(t *testing.T) {
	for in, want := range map[string]string{`é "出" \n`: `é "出" \n`, "a\n\x1b\xff\u202e\ufffd": `a\n\x1b\xff\u202e` + "\ufffd"} {
		if got := Printable(in); got != want {
			t.Errorf("%q: %s, want %s", in, got, want)
		}
	}
}
