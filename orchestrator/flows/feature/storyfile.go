package feature

import (
	"slices"
	"strings"

	"github.com/lockflight/lockflight/handoff"
	"github.com/lockflight/lockflight/internal/lazy"
	"github.com/lockflight/lockflight/orchestrator/flows/requirements"
)

// storyText is the parts of a story as a person left them.
type storyText struct {
	description, criteria, done string
	others                      []section
}

var (
	looksLikeStory = lazy.MustCompile(`(?i)^S\W?\d|\[(?:backend|frontend|full-stack)\]`)
	storyHeading   = lazy.MustCompile(`(?i)^(S-\d+)[^\pL\pN\[]*\[(backend|frontend|full-stack)\]\s*(\S.*)$`)
	factLine       = lazy.MustCompile(`(?im)^[-*+ \t]*(requirements|contracts|depends on)[* ]*:[* ]*(.*)\n?`)
	factID         = lazy.MustCompile(`(?i)\b(?:REQ|API|S)-?\d+\b`)
	// criterionStart matches an entry of a list, or a line that starts with an id.
	criterionStart = lazy.MustCompile(`(?m)^(?:(?:[-*+]|\d+[.)])[ \t]+(?:\[[ xX]\] )?\**(AC-\d+)?|\**(AC-\d+))`)
	givenWhenThen  = lazy.MustCompile(`(?is)\bgiven\b(.*?)\bwhen\b(.*?)\bthen\b(.*)`)
)

// storiesIn reads and checks the stories of a file.
func storiesIn(markdown string) (d Stories, _ error) {
	var faults handoff.Faults
	var visit func(parent section)
	visit = func(parent section) {
		for _, part := range parent.parts {
			if looksLikeStory.MatchString(part.title) {
				continue
			}
			if slices.ContainsFunc(part.parts, isCriteria) {
				faults.Addf(part.title, "head a story like this: ## S-001: [backend] Title")
			}
			visit(part)
		}
	}
	doc := sectionsOf(markdown)
	visit(doc)
	for _, part := range doc.find(looksLikeStory) {
		m := storyHeading.FindStringSubmatch(part.title)
		if m == nil {
			faults.Addf(part.title, "head a story like this: ## S-001: [backend] Title, with backend, frontend or full-stack")
			continue
		}
		s := Story{ID: strings.ToUpper(m[1]), Scope: strings.ToLower(m[2]), Title: m[3]}
		s.readSection(part)
		d.Stories = append(d.Stories, s)
	}
	if len(faults) > 0 {
		return d, faults
	}
	return d, d.Validate()
}

func isCriteria(s section) bool {
	return strings.HasPrefix(strings.ToLower(s.title), "acceptance criteria")
}

func (s *Story) readSection(story section) {
	s.read.description = strings.TrimSpace(factLine.ReplaceAllStringFunc(story.opening, func(line string) string {
		m := factLine.FindStringSubmatch(line)
		ids := factID.FindAllString(strings.ToUpper(m[2]), -1)
		if len(ids) == 0 {
			return line
		}
		for _, fact := range s.facts() {
			if strings.EqualFold(fact.label, m[1]) {
				*fact.ids = append(*fact.ids, ids...)
			}
		}
		return ""
	}))
	for _, part := range story.parts {
		switch {
		case isCriteria(part) && s.read.criteria == "":
			s.read.criteria, s.Criteria = part.body, criteriaIn(part.opening)
		case strings.EqualFold(part.title, "definition of done") && s.read.done == "":
			s.read.done = part.body
		default:
			s.read.others = append(s.read.others, part)
		}
	}
}

func criteriaIn(list string) (criteria requirements.Criteria) {
	ids, texts := criterionStart.FindAllStringSubmatch(list, -1), criterionStart.Split(list, -1)
	for i, id := range ids {
		c := requirements.Criterion{ID: id[1] + id[2]}
		if m := givenWhenThen.FindStringSubmatch(strings.ReplaceAll(texts[i+1], "**", "")); m != nil {
			c.Given, c.When, c.Then = m[1], m[2], m[3]
		}
		criteria = append(criteria, c)
	}
	return criteria
}
