package mention

import (
	"strings"

	"github.com/lockflight/lockflight/internal/lazy"
)

func cue(expr string) lazy.Regexp { return lazy.MustCompile("(?i)" + expr) }

var (
	sentenceEnd = lazy.MustCompile(`[^.][^.][.!?;]\s|\s\|\s`)

	deniedBefore = cue(`(?:\b(?:never|not|no|don't|avoid|without|instead of|rather than|formerly|previously|former|replaces|replaced|supersedes|removed|deleted|deprecated|(?:renamed|moved|migrated|ported) from|was|used to)\b(?:[\s*_]+[^\s,:—–]+){0,4}[\s*_("']*|(?:❌|✗|\b(?:bad|wrong|before)\W*:).*)$`)
	// keptBefore is a ban that takes the thing's existence for granted.
	keptBefore  = cue(`\b(?:edit|modify|touch|change|delete|remove|forget|skip|bypass|hand-edit)\b(?:\s+\S+){0,3}\s*$`)
	deniedAfter = cue(`^(?:\W+\w+){0,3}?\W+(?:(?:was|were|been|is|are)\s+(?:\w+\s+)?(?:removed|deleted|gone|renamed|moved|replaced|retired|dropped)|no longer|(?:does not|doesn't|do not|don't) exist|` +
		`(?:is|are)(?: not|n't) (?:a dependency|dependencies|(?:in|part of) th(?:is|e) repo\w*|tracked|committed|checked in)|(?:is|are) (?:untracked|excluded from (?:git|\w+ control)))\b|^\W*\((?:removed|deleted)`)

	hedgedBefore = cue(`\b(?:e\.g|eg|i\.e|examples?|for instance|such as|like|say|if|when|whether|custom|future|planned|would|could|might|may)\b|\b(?:creat\w+|new|generat(?:es?|ing)|generated (?:in|into|to|at|under)|writes?|written|sav\w+|outputs?|produces?|emits?|put|place|stor\w+|named?|scaffold\w*|cop(?:y|ies)|add an?|becomes?|artifacts?|reports?)\b(?:\s+\S+){0,7}\s*$|(?:→|->)\s*$`)
	hedgedAfter  = cue(`\b(?:if|when|where) (?:\w+ ){0,2}(?:exists?|present|needed|missing|any|available|applicable)|\b(?:create (?:it|one|them|the|this)|optional|planned|future|will be|to be|generated|created|git-?ignored|not committed|coming soon)\b`)

	deniedLead      = cue(`❌|\b(?:removed|deleted|anti-?patterns?|bad|wrong|incorrect|old way|before)\W*$`)
	hedgedLead      = cue(`\b(?:e\.g|examples?|sample|templates?|outputs?|creat\w+|generat\w+|scaffold\w*|propos\w+|recommended|suggested|planned|future|new|your|user's|like|such as)\b`)
	sampleHeading   = cue(`\b(?:examples?|samples?)\b`)
	naming          = cue(`\b(?:suffix|prefix) \(e\.g|\bnaming\b|\b(?:camel|pascal|snake|kebab)[-_ ]?case\b`)
	pointer         = cue(`\b(?:see|refer to|documented in|described in)\W*$`)
	otherRepository = cue(`\b(?:separate|another|other|sibling|external|upstream|companion) (?:\S+ )?repo(?:sitory)?\b`)
	madeLater       = cue(`\bcreate (?:it|them|(?:the|this|that) (?:file|folder|directory))\b|\b(?:does not|doesn't) (?:yet )?exist`)
)

// claimOf judges a mention by the text of its line on each side, in which other
// mentions are blanked.
func (p *parser) claimOf(index int, before, after string) Claim {
	if previous := p.lines[max(0, index-1)]; index > 0 && !listItem.MatchString(before) && !strings.HasPrefix(previous, "#") {
		before = codeSpan.ReplaceAllString(previous, "_") + " " + before // a wrapped line
	}
	if index+1 < len(p.lines) && !listItem.MatchString(p.lines[index+1]) && !strings.HasPrefix(p.lines[index+1], "#") {
		after += " " + codeSpan.ReplaceAllString(p.lines[index+1], "_")
	}
	const reach = 160
	before, after = before[max(0, len(before)-reach):], after[:min(len(after), reach)]
	if ends := sentenceEnd.FindAllStringIndex(before, -1); ends != nil {
		before = before[ends[len(ends)-1][1]:]
	}
	sentence := after
	if end := sentenceEnd.FindStringIndex(after); end != nil {
		sentence = after[:end[1]]
	}
	switch {
	case deniedBefore.MatchString(before) && !keptBefore.MatchString(before), deniedAfter.MatchString(sentence):
		return Denied
	case naming.MatchString(before), listItem.MatchString(p.lines[index]) && naming.MatchString(p.lead+p.heading):
		return Denied
	case hedgedBefore.MatchString(before), hedgedAfter.MatchString(sentence), p.madeNear(index), otherRepository.MatchString(p.lines[index]):
		return Hedged
	case listItem.MatchString(p.lines[index]):
		return p.leadClaim()
	case sampleHeading.MatchString(p.heading):
		return Hedged
	}
	return Stated
}

var (
	past  = cue(`\b(?:gone|dropped|removed|deleted|retired|renamed|replac(?:ed|es)|legacy|old(?:er)?|former(?:ly)?|previous(?:ly)?|obsolete|deprecated|no longer|used to|re(?:create|introduce|vive)|fall(?:s|ing)? back)\b`)
	names = lazy.MustCompile("`[^`]*`|\\w+(?:[-/.]\\w+)+")
	// succeeded starts where a name ends, and matches an arrow or a table's border with other code after it.
	succeeded = lazy.MustCompile("^[^|]*?(?:→|->|\\|) *`|^\\W*→$")
)

// Recounts reports whether a line speaks of the past, or sets something else
// against a name. That says little, unless the line was written after the name's removal.
func Recounts(line, name string) bool {
	_, after, _ := strings.Cut(line, name)
	return past.MatchString(names.ReplaceAllString(line, "_")) || succeeded.MatchString(after)
}

// Partial reports whether a line has a name as a blank to fill in, or as the start of several.
func Partial(line, name string) bool {
	before, after, _ := strings.Cut(strings.ReplaceAll(line, "**", ""), name)
	return strings.HasSuffix(name, "_name") || strings.HasSuffix(before, ".<") || strings.HasSuffix(before, "{") || strings.HasPrefix(after, "{") || strings.HasPrefix(after, "*") || strings.HasPrefix(after, "_")
}

func (p *parser) madeNear(index int) bool {
	return madeLater.MatchString(strings.Join(p.lines[index:min(len(p.lines), index+3)], " "))
}

func (p *parser) leadClaim() Claim {
	lead := codeSpan.ReplaceAllString(p.lead, "_")
	switch {
	case deniedLead.MatchString(lead):
		return Denied
	case hedgedLead.MatchString(lead), hedgedLead.MatchString(p.heading):
		return Hedged
	}
	return Stated
}

// blockClaim judges a fenced block by what leads into it and follows it.
func (p *parser) blockClaim(end int) Claim {
	if claim := p.leadClaim(); claim != Stated || end >= len(p.lines) || !p.madeNear(end) {
		return claim
	}
	return Hedged
}

var (
	placeholder = cue(`(?:^|[^a-z])(?:foo|bar|baz|qux|acme|xxx+|xyz|abc|yyyy|nnn+|my(?:entity|feature|app|command|module|service|file|class)?|your|some|something|thing|whatever|placeholder|specific|special|another|example)(?:[^a-z]|$)|path[/_-]to|/path/file|custom_(?:component|class|type)|(?:^|/)new[-_]|_examples?\b|(?:file|dir|module|package|feature|component|service|tool|test|script|command|fixture)[-_]?name|[-_]name\.|(?:^|/)x\d?\.`)
	// generic matches a last name whose words say only what kind of thing it is, or its place in a series.
	generic = cue(`(?:^|/)(?:(?:tests?|spec|\d+)[-_.](?:file|name|feature|module|component|class|function)(?:\.\w+)*|(?:file|name)\d?(?:\.\w+)+|[a-z]+-\d\.\w+)$`)
	// variable is a capital that stands for any word or number.
	variable = lazy.MustCompile(`[a-z][/_-][XYN](?:[./_-]|$)`)
	humps    = lazy.MustCompile(`([a-z\d])([A-Z])`)
)

// Invented reports whether a name looks made up for an example.
func Invented(name string) bool {
	return generic.MatchString(name) || variable.MatchString(name) || placeholder.MatchString(humps.ReplaceAllString(name, "${1}_$2"))
}
