package layout

// Bold returns s in bold, if color is wanted.
func Bold(s string, color bool) string { return styled(s, "1", color) }

// Warning returns s in yellow, if color is wanted.
func Warning(s string, color bool) string { return styled(s, "33", color) }

func styled(s, code string, color bool) string {
	if !color {
		return s
	}
	return "\x1b[" + code + "m" + s + "\x1b[0m"
}
