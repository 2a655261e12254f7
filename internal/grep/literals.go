package grep

import (
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxLiterals bounds the alternatives that stand for one expression.
const maxLiterals = 32

// literals describes what an expression matches, in ASCII lower case.
type literals struct {
	// texts holds strings of which every match contains one. It is nil if none are known.
	texts []string
	// exact says that every match is one of them.
	exact bool
}

func literalsOf(re *syntax.Regexp) literals {
	switch re.Op {
	case syntax.OpEmptyMatch, syntax.OpBeginLine, syntax.OpEndLine, syntax.OpBeginText, syntax.OpEndText, syntax.OpWordBoundary, syntax.OpNoWordBoundary:
		return literals{[]string{""}, true}
	case syntax.OpLiteral:
		parts := make([]literals, len(re.Rune))
		for i, r := range re.Rune {
			parts[i] = ofRune(r, re.Flags&syntax.FoldCase != 0)
		}
		return concat(parts)
	case syntax.OpCharClass:
		return ofClass(re.Rune)
	case syntax.OpCapture:
		return literalsOf(re.Sub[0])
	case syntax.OpPlus:
		return literals{texts: literalsOf(re.Sub[0]).texts}
	case syntax.OpQuest:
		if sub := literalsOf(re.Sub[0]); sub.exact {
			return literals{append(sub.texts, ""), true}
		}
	case syntax.OpConcat:
		parts := make([]literals, len(re.Sub))
		for i, sub := range re.Sub {
			parts[i] = literalsOf(sub)
		}
		return concat(parts)
	case syntax.OpAlternate:
		all := literals{exact: true}
		for _, sub := range re.Sub {
			l := literalsOf(sub)
			if l.texts == nil {
				return literals{}
			}
			all = literals{append(all.texts, l.texts...), all.exact && l.exact}
		}
		return all
	}
	return literals{}
}

// oddCases are the letters beyond ASCII that match k and s when case is ignored.
var oddCases = []string{"\u212a", "\u017f"}

func ofRune(r rune, fold bool) literals {
	if r == utf8.RuneError || fold && r >= utf8.RuneSelf && unicode.SimpleFold(r) != r {
		return literals{}
	}
	return literals{[]string{lowerString(string(r))}, true}
}

func ofClass(ranges []rune) literals {
	const most = 4
	var texts []string
	for pair := range slices.Chunk(ranges, 2) {
		for r := pair[0]; r <= pair[1]; r++ {
			if len(texts) == most || r == utf8.RuneError {
				return literals{}
			}
			if text := lowerString(string(r)); !slices.Contains(texts, text) {
				texts = append(texts, text)
			}
		}
	}
	return literals{texts, texts != nil}
}

// concat multiplies out each run of exact parts, and keeps the most telling set.
func concat(parts []literals) literals {
	var best []string
	consider := func(texts []string) {
		if texts != nil && (best == nil || shortest(texts) > shortest(best)) {
			best = texts
		}
	}
	run, whole := []string{""}, true
	for _, part := range parts {
		if part.exact && len(run)*len(part.texts) <= maxLiterals {
			var longer []string
			for _, head := range run {
				for _, tail := range part.texts {
					longer = append(longer, head+tail)
				}
			}
			run = longer
			continue
		}
		consider(run)
		consider(part.texts)
		if run, whole = []string{""}, false; part.exact {
			run = part.texts
		}
	}
	if whole {
		return literals{run, true}
	}
	consider(run)
	return literals{texts: best}
}

func shortest(texts []string) int {
	return len(slices.MinFunc(texts, func(a, b string) int { return len(a) - len(b) }))
}

func folds(re *syntax.Regexp) bool {
	return re.Op == syntax.OpLiteral && re.Flags&syntax.FoldCase != 0 || slices.ContainsFunc(re.Sub, folds)
}

func lower(b byte) byte {
	if 'A' <= b && b <= 'Z' {
		return b + 'a' - 'A'
	}
	return b
}

func lowerString(s string) string {
	var b strings.Builder
	for i := range len(s) {
		b.WriteByte(lower(s[i]))
	}
	return b.String()
}
