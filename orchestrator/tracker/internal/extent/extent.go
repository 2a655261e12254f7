// Package extent tells how much of the text under a heading is the criteria
// themselves. An edit replaces that much, so in doubt it says less.
package extent

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/lockflight/lockflight/internal/lazy"
)

// A Kind is what a row's markup makes of it.
type Kind int

// The kinds of row.
const (
	Prose   Kind = iota
	Entry        // in a list
	Label        // in bold or before a colon, and of lower rank than the section's heading
	Peer         // the same, and of no lower rank
	Heading      // a true one, of lower rank
	Stop         // never part of the section
)

// A Row is a line that is not blank, or a whole block of code.
type Row struct {
	Kind Kind
	Text string
	// Joined says that it goes on from the row before, with no gap.
	Joined bool
}

var (
	bullet = lazy.MustCompile(`^\s*(?:[-*+] |[•◦▪·\x{f0a7}\x{f0b7}☐☑☒✅✓✔]|o\t|\d[\d.]*[.)\t]\D|\[[ xX]\])`)
	// An opener begins a criterion, and a step may go on with one.
	opener = lazy.MustCompile(`(?i)^(?:scenario|given|AC[- ]?\d+)\b`)
	step   = lazy.MustCompile(`(?i)^(?:when|then|and|but|examples?|background)\b`)
	// group matches the names under which people sort criteria, and other those of an item's other parts.
	group = lazy.MustCompile(`(?i)^(?:(?:(?:un)?happy|sad|success|failure|errors?|edge|positive|negative|validation|(?:non-?)?functional)` +
		`(?: (?:paths?|cases?|flows?|handling|scenarios?|criteria|requirements))?|security|performance|accessibility)$`)
	other = lazy.MustCompile(`(?i)^(?:(?:\w+ )?(?:notes?|details|information|design|links|tasks)|description|discussion|comments|background|context|` +
		`(?:in |out of )?scope|non-goals|assumptions|dependencies|depends on|risks|(?:open )?questions|testing|test plan|definition of done|` +
		`rollout(?: plan)?|mock-?ups?|screenshots?|references|attachments|related(?: work)?|see also|repro steps|steps to reproduce|` +
		`system info|planning|classification|deployment|development)$`)
	// refined matches those of the others that a refinement has after its test matrix.
	refined = lazy.MustCompile(`^(?:Assumptions|Out of scope)$`)
)

// words returns a row's text without the marks around it.
func (r Row) words() string { return strings.Trim(r.Text, "#*_ \t\u00a0") }

// name returns the words before a colon.
func (r Row) name() string {
	name, _, _ := strings.Cut(r.words(), ":")
	return strings.TrimRight(name, "*_ ")
}

func (r Row) listed() bool {
	return r.Kind == Entry || r.Kind == Prose && bullet.MatchString(r.Text)
}

func (r Row) opens() bool {
	return r.Kind != Stop && opener.MatchString(strings.TrimLeft(bullet.ReplaceAllString(r.Text, ""), "#*_[]xX \t"))
}

// wraps reports whether a row is the rest of a sentence.
func (r Row) wraps() bool {
	first, _ := utf8.DecodeRuneInString(r.Text)
	return r.Joined && r.Kind == Prose && unicode.IsLower(first)
}

// Of returns how many of the rows under a heading are criteria: a list or some
// scenarios, with their lead and their groups. With neither, it is the first
// paragraph, or under a true heading all the paragraphs.
func Of(rows []Row, trueHeading bool) int {
	// begun and listed say what there has been since the last heading or lead.
	var begun, listed, scenario, refinement bool
	for i, r := range rows {
		next := Row{Kind: Stop}
		if i+1 < len(rows) {
			next = rows[i+1]
		}
		leads, colon := next.listed() || next.opens(), strings.HasSuffix(r.words(), ":")
		switch {
		case r.Kind == Stop:
			return i
		case r.Kind == Heading:
			refinement = refinement || r.name() == "Test matrix"
			if other.MatchString(r.name()) && (!refinement || !refined.MatchString(r.name())) {
				return i
			}
			trueHeading, begun, listed, scenario = true, false, false, false
		case r.listed():
			begun, listed = true, true
		case r.opens() || step.MatchString(r.words()) && (scenario || next.opens() || r.Joined && r.Kind == Prose):
			begun, listed, scenario = !colon, !colon, true
		case other.MatchString(r.name()):
			return i
		case r.Kind == Peer:
			// Only criteria that start with a group go on in others.
			if rows[0].Kind != Peer || !leads || !group.MatchString(r.name()) && !next.opens() {
				return i
			}
		case leads && (r.Kind == Label || colon || group.MatchString(r.name())), r.wraps():
		case listed || begun && !r.Joined && (scenario || !trueHeading):
			return i
		default:
			begun = true
		}
	}
	return len(rows)
}
