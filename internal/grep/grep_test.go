package grep

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestASetAgreesWithRegexp(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(from []string, most int) (text string) {
		for range 1 + random.IntN(most) {
			text += from[random.IntN(len(from))]
		}
		return text
	}
	parts := []string{"task", "Ask", "k", `\.`, "é", "(as|ask)", "(ta|)", "s?", "a+", "k*", "[st]", "[^a]", `\b`, "^", "$", "|", "(?i)", "(?i:É)", `\w{2}`, ".", `\x{fffd}`, "(sk){1,2}"}
	words := []string{"task", "TASK", "Ask", "as", "k", "\u212a", "\u017f", ".", "é", "É", " ", "\n", "\r\n", "\xff"}
	matches := 0
	for range 150 {
		exprs := make([]*regexp.Regexp, 10)
		for i := range exprs {
			exprs[i] = regexp.MustCompile(pick(parts, 4))
		}
		text, got, want := pick(words, 80), map[[2]int]int{}, map[[2]int]int{}
		NewSet(exprs).Lines([]byte(text), func(int) bool { return true }, func(id, start int) { got[[2]int{id, start}]++ })
		start := 0
		for line := range strings.Lines(text) {
			for id, expr := range exprs {
				if expr.MatchString(strings.TrimRight(line, "\r\n")) {
					want[[2]int{id, start}]++
				}
			}
			start += len(line)
		}
		require.Equal(t, want, got, "%q in %q", exprs, text)
		matches += len(want)
	}
	require.Greater(t, matches, 1000)
}
