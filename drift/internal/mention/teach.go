package mention

import (
	"regexp"
	"strings"
)

// Teaching returns the numbers of the lines that show an expression, other than
// to warn against it.
func Teaching(text string, expr *regexp.Regexp) (numbers []int) {
	p := newParser(text)
	p.walk(func(i int) {
		line := p.lines[i]
		if at := expr.FindStringIndex(line); at != nil {
			// The cues stand outside the code span that holds the match.
			for _, span := range codeSpan.FindAllStringIndex(line, -1) {
				if span[0] <= at[0] && at[0] < span[1] {
					at = span
				}
			}
			if p.claimOf(i, line[:at[0]], line[at[1]:]) != Denied && !strings.Contains(strings.ToLower(line), "deprecated") {
				numbers = append(numbers, i+1)
			}
		}
	}, func(_ string, start, end int) {
		for i, claim := range p.exampleClaims(start, end, p.blockClaim(end)) {
			if claim != Denied && expr.MatchString(p.lines[start+i]) {
				numbers = append(numbers, start+i+1)
			}
		}
	})
	return numbers
}
