package mention

import (
	"strings"

	"github.com/lockflight/lockflight/internal/lazy"
)

func cue(expr string) lazy.Regexp { return lazy.MustCompile("(?i)" + expr) }

var (
	sentenceEnd = lazy.MustCompile(`[^.][^.][.!?;]\s|\s\|\s`)

	deniedBefore = cue(`(?:\b(?:never|not|no|don't|avoid|without|instead of|rather than|formerly|previously|former|replaces|replaced|supersedes|removed|deleted|deprecated|(?:renamed|moved|migrated|ported) from|fork of|was|used to)\b(?:[\s*_]+[^\s,:—–]+){0,4}[\s*_("']*|\b(?:never|not|don't) create\b[^,:—–]*|(?:❌|✗|\b(?:bad|wrong|before|not exist)\W*:).*)$`)
	// keptBefore is a ban that takes the thing's existence for granted.
	keptBefore  = cue(`\b(?:edit|modify|touch|change|delete|remove|forget|skip|bypass|hand-edit)\b(?:\s+\S+){0,4}\s*$`)
	deniedAfter = cue(`^(?:\W+\w+){0,3}?\W+(?:(?:was|were|been|is|are)\s+(?:\w+\s+)?(?:removed|deleted|gone|renamed|moved|ported|merged|folded|replaced|retired|dropped)|no longer|(?:does not|doesn't|do not|don't) exist|` +
		`(?:is|are)(?: not|n't) (?:a dependency|dependencies|(?:in|part of) th(?:is|e) repo\w*|tracked|committed|checked in)|(?:is|are) (?:empty|untracked|excluded from (?:git|\w+ control)))\b|^\W*[(—–:-] ?(?:removed|deleted|forbidden)`)

	hedgedBefore = cue(`\b(?:e\.g|eg|i\.e|examples?|for instance|such as|like|say|custom|future|planned|would|could|might|may)\b|\b(?:creat\w+|new|generat(?:es?|ing)|generated (?:in|into|to|at|under)|writes?|written|sav\w+|outputs?|produces?|emits?|put|place|stor\w+|named?|scaffold\w*|cop(?:y|ies)|add an?|becomes?|artifacts?|reports?)\b(?:\s+\S+){0,7}\s*$|(?:→|->)\s*$`)
	condition    = cue(`\b(?:if|when|whether)\b`)
	hedgedAfter  = cue(`\b(?:if|when|where) (?:\w+ ){0,2}(?:exists?|present|needed|missing|any|available|applicable)|\b(?:create (?:it|one|them|the|this)|optional|planned|future|will be|to be|generated|created|git-?ignored|not committed|coming soon)\b`)

	deniedLead      = cue(`[❌✗✘🚫⛔]|\b(?:removed|deleted|anti-?patterns?|bad|wrong|incorrect|old way|before|do not|don'?ts?|never|avoid|not to do|forbidden|deprecated)\W*$`)
	hedgedLead      = cue(`\b(?:e\.g|examples?|sample|templates?|outputs?|creat\w+|generat\w+|scaffold\w*|propos\w+|recommended|suggested|planned|future|new|your|user's|like|such as)\b`)
	sampleHeading   = cue(`\b(?:examples?|samples?|create)\b`)
	naming          = cue(`\b(?:suffix|prefix) \(e\.g|\bnaming\b|\b(?:camel|pascal|snake|kebab)[-_ ]?case\b`)
	namingLabel     = cue(`^\W*(?:\w+ )?nam(?:ing|es)\b[^:|]{0,20}[:|]`)
	pointer         = cue(`\b(?:see|refer to|documented in|described in)\W*$`)
	otherRepository = cue(`\b(?:separate|another|other|sibling|external|upstream|companion) (?:\S+ )?repo(?:sitory)?\b`)
	markedRight     = cue(`^\s*(?://|#)\W*(?:[✅✓✔]|(?:good|right|correct)\b)`)
	markedWrong     = cue(`^\s*(?://|#)\W*(?:[❌✗✘🚫⛔]|(?:bad|wrong|incorrect|don't|do not|never)\b)`)
	madeLater       = cue(`\bcreate (?:it|them|(?:the|this|that) (?:file|folder|directory))\b|\b(?:does not|doesn't) (?:yet )?exist`)
)

// claimOf judges a mention by the text of its line on each side, in which other
// mentions are blanked.
func (p *parser) claimOf(index int, before, after string) Claim {
	before, sentence := sentenceAround(p.lines, index, before, after)
	switch {
	case deniedBefore.MatchString(before) && !keptBefore.MatchString(before), deniedAfter.MatchString(sentence):
		return Denied
	case naming.MatchString(before), listItem.MatchString(p.lines[index]) && (naming.MatchString(p.lead+p.heading) || namingLabel.MatchString(p.lines[index])):
		return Denied
	case hedgedBefore.MatchString(before), hedgedAfter.MatchString(sentence), p.madeNear(index), otherRepository.MatchString(p.lines[index]):
		return Hedged
	}
	claim := Stated
	if condition.MatchString(before) {
		claim = Conditional
	}
	if listItem.MatchString(p.lines[index]) && !keptBefore.MatchString(before) {
		return max(claim, p.leadClaim())
	} else if sampleHeading.MatchString(p.heading) {
		return Hedged
	}
	return claim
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

// markedClaims judges each line of a block by the last comment that marks what follows as right or wrong.
func (p *parser) markedClaims(start, end int, block Claim) []Claim {
	claims, current := make([]Claim, end-start), block
	for i, line := range p.lines[start:end] {
		if markedRight.MatchString(line) {
			current = block
		} else if markedWrong.MatchString(line) {
			current = Denied
		}
		if claims[i] = current; line == "" {
			current = block
		}
	}
	return claims
}

// blockClaim judges a fenced block by what leads into it and follows it.
func (p *parser) blockClaim(end int) Claim {
	if claim := p.leadClaim(); claim != Stated || end >= len(p.lines) || !p.madeNear(end) {
		return claim
	}
	return Hedged
}

var (
	placeholder = cue(`(?:^|[^a-z])(?:foo|bar|baz|qux|acme|xxx+|xyz|abc|yyyy|nnn+|my(?:entity|feature|app|agent|bot|script|test|tool|plugin|project|package|pkg|lib|command|module|service|file|class)?|your|some|something|thing|whatever|placeholder|specific|special|another|example)(?:[^a-z]|$)|path[/_-]to|/path/file|custom_(?:component|class|type)|(?:^|/)new[-_]|_examples?\b|(?:file|dir|module|package|feature|component|service|tool|test|script|command|fixture)[-_]?name|[-_]name(?:[./]|$)|(?:^|/)x\d?\.`)
	// generic matches a last name whose words say only what kind of thing it is, or its place in a series.
	generic = cue(`(?:^|/)(?:(?:tests?|spec|\d+)[-_.](?:file|name|feature|module|component|class|function)(?:\.\w+)*|(?:file|name|feature|component)\d?(?:\.\w+)+|Component|widget|[a-z]+-\d\.\w+)$`)
	// variable is a capital that stands for any word or number.
	variable = lazy.MustCompile(`[a-z][/_-][XYN](?:[./_-]|$)|test_x\.|\d\.x\b`)
	humps    = lazy.MustCompile(`([a-z\d])([A-Z])`)
)

// Invented reports whether a name looks made up for an example.
func Invented(name string) bool {
	return generic.MatchString(name) || variable.MatchString(name) || placeholder.MatchString(humps.ReplaceAllString(name, "${1}_$2"))
}
