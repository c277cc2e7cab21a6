package layout

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// ShortenApart shortens names as [Shorten] does, but never gives two that differ the same text. Those that would
// be alike keep the places at which they differ, and one for which even that has no room stays whole.
func ShortenApart(names []string, width int) []string {
	short := make([]string, len(names))
	for i, name := range names {
		short[i] = Shorten(name, width)
	}
	for i, others := range lookalikes(names, short) {
		short[i] = keepDifferences(names[i], others, width)
	}
	for i := range lookalikes(names, short) {
		short[i] = names[i]
	}
	return short
}

// lookalikes returns, by the index of each name that shares its short form with another, all that have that form.
func lookalikes(names, short []string) map[int][]string {
	byForm := map[string][]string{}
	for i, name := range names {
		if !slices.Contains(byForm[short[i]], name) {
			byForm[short[i]] = append(byForm[short[i]], name)
		}
	}
	alike := map[int][]string{}
	for i := range names {
		if group := byForm[short[i]]; len(group) > 1 {
			alike[i] = group
		}
	}
	return alike
}

// keepDifferences cuts a name at each word in which it parts from another, and shortens the pieces one by one.
func keepDifferences(name string, others []string, width int) string {
	cuts := []int{0, len(name)}
	for _, other := range others {
		if other != name {
			cuts = append(cuts, partingWord(name, other))
		}
	}
	slices.Sort(cuts)
	cuts = slices.Compact(cuts)
	var b strings.Builder
	for i := 1; i < len(cuts); i++ {
		piece := Shorten(name[cuts[i-1]:cuts[i]], width/(len(cuts)-i))
		width -= Width(piece)
		b.WriteString(piece)
	}
	return b.String()
}

// partingWord returns the start of the word of a in which it first differs from b, or of that word's last few letters.
func partingWord(a, b string) int {
	const mostLetters = 4
	at := 0
	for at < len(a) && at < len(b) && a[at] == b[at] {
		at++
	}
	for at > 0 && at < len(a) && !utf8.RuneStart(a[at]) {
		at--
	}
	for range mostLetters {
		r, size := utf8.DecodeLastRuneInString(a[:at])
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			break
		}
		at -= size
	}
	return at
}
