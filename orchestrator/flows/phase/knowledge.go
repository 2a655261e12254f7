package phase

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/lockflight/lockflight/agent/workspace"
	"github.com/lockflight/lockflight/gate/check"
	"github.com/lockflight/lockflight/handoff"
	"github.com/lockflight/lockflight/handoff/plain"
	"github.com/lockflight/lockflight/internal/lazy"
	"github.com/lockflight/lockflight/orchestrator"
)

// KnowledgeFile holds the [Knowledge], as YAML.
const KnowledgeFile = "docs/kb/knowledge.yaml"

// Knowledge is what the phases so far have left for the next.
type Knowledge struct {
	Facts     []Fact   `json:"facts,omitempty" yaml:"facts"`
	Decisions []Choice `json:"decisions,omitempty" yaml:"decisions"`
	Phases    []Phase  `json:"phases,omitempty" yaml:"phases,omitempty"`
	CI        CIState  `json:"ci,omitzero" yaml:"ci,omitempty"`
}

// A Fact is something true of the architecture.
type Fact struct {
	Topic string `json:"topic" jsonschema:"minLength=1" jsonschema_description:"A few words. A fact replaces the known one of its topic."`
	Text  string `json:"text" jsonschema:"minLength=1"`
	Phase string `json:"phase,omitempty" yaml:"phase,omitempty" jsonschema_extras:"readOnly=true"`
}

// A Choice is a decision that later phases should keep to.
type Choice struct {
	Decision string `json:"decision" jsonschema:"minLength=1"`
	Why      string `json:"why"`
	Phase    string `json:"phase,omitempty" yaml:"phase,omitempty" jsonschema_extras:"readOnly=true"`
}

// CIState is how the checks stood at the end of a phase.
type CIState struct {
	Phase string `json:"phase"`
	// Pipeline is the orchestrator's account. The engine saw the rest.
	Pipeline string   `json:"pipeline"`
	Failing  []string `json:"failing,omitempty" yaml:"failing,omitempty"`
	Flaky    []string `json:"flaky,omitempty" yaml:"flaky,omitempty"`
}

// An Update is what a phase adds to the [Knowledge].
type Update struct {
	Facts     []Fact   `json:"facts" jsonschema_description:"What is now true of the architecture, and new or changed."`
	Obsolete  []string `json:"obsolete,omitempty" jsonschema_description:"The topics of known facts that no longer hold."`
	Decisions []Choice `json:"decisions" jsonschema_description:"What this phase decided that later ones should keep to."`
	Pipeline  string   `json:"ci" jsonschema:"minLength=1" jsonschema_description:"What CI and the checks now run, and what they lack."`
}

// Kind implements [handoff.Handoff].
func (Knowledge) Kind() string { return "knowledge" }

// Markdown returns the knowledge for an agent.
func (k Knowledge) Markdown() string {
	var p plain.Page
	p.Section("### Earlier phases", plain.Bullets(k.Phases, func(p Phase) string { return plain.Inline(p.ID + ": " + p.Objective) }))
	p.Section("### Facts, by topic", plain.Bullets(k.Facts, func(f Fact) string { return plain.Code(f.Topic) + ": " + plain.Inline(f.Text) }))
	p.Section("### Decisions", plain.Bullets(k.Decisions, func(c Choice) string { return plain.Inline(c.Decision + " Why: " + c.Why) }))
	p.Section("### CI", plain.Prose(k.CI.Pipeline))
	if p.Len() == 0 {
		return ""
	}
	return "## What is known, from " + KnowledgeFile + "\n\n" + p.String()
}

// with returns the knowledge after a phase. Doing a phase again replaces what it added.
func (k Knowledge) with(p Phase, u Update, report check.Report) Knowledge {
	k.Phases = append(slices.DeleteFunc(slices.Clone(k.Phases), func(old Phase) bool { return old.ID == p.ID }), p)
	k.Decisions = slices.DeleteFunc(slices.Clone(k.Decisions), func(c Choice) bool { return c.Phase == p.ID })
	for _, c := range u.Decisions {
		k.Decisions = append(k.Decisions, Choice{plain.Line(c.Decision), plain.Line(c.Why), p.ID})
	}
	about := func(topic string) func(Fact) bool {
		return func(f Fact) bool { return strings.EqualFold(plain.Line(f.Topic), plain.Line(topic)) }
	}
	k.Facts = slices.Clone(k.Facts)
	for _, topic := range u.Obsolete {
		k.Facts = slices.DeleteFunc(k.Facts, about(topic))
	}
	for _, f := range u.Facts {
		k.Facts = append(slices.DeleteFunc(k.Facts, about(f.Topic)), Fact{plain.Line(f.Topic), plain.Line(f.Text), p.ID})
	}
	k.CI = CIState{p.ID, plain.Line(u.Pipeline), report.AlreadyFailing, report.Flaky}
	return k
}

// readKnowledge returns a tree's knowledge and its text, both empty if there is no file.
func readKnowledge(ctx context.Context, repo *workspace.Repo, tree workspace.Tree) (Knowledge, string, error) {
	data, err := repo.ReadFile(ctx, tree, KnowledgeFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Knowledge{}, "", err
	}
	k, text, err := parseKnowledge(data)
	if err != nil {
		err = orchestrator.Refusef("%s: %w; mend it, commit, and start the phase again", KnowledgeFile, err)
	}
	return k, text, err
}

var unknownKey = lazy.MustCompile(`field (\S+) not found in type [\w.]+`)

func parseKnowledge(data []byte) (k Knowledge, text string, err error) {
	if text, err = plain.Decode(data); err != nil {
		return k, "", err
	}
	decoder := yaml.NewDecoder(strings.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(&k); err != nil && !errors.Is(err, io.EOF) {
		words := strings.TrimPrefix(plain.Line(err.Error()), "yaml: unmarshal errors: ")
		return k, "", errors.New(unknownKey.ReplaceAllString(words, "there is no key $1"))
	}
	_, err = handoff.Encode(k)
	return k, text, err
}

// yamlOver returns the knowledge as YAML, with the comments that the old text has
// on all that stays.
func (k Knowledge) yamlOver(old string) ([]byte, error) {
	var was, body yaml.Node
	if err := errors.Join(yaml.Unmarshal([]byte(old), &was), body.Encode(k)); err != nil {
		return nil, fmt.Errorf("%s: %w", KnowledgeFile, err)
	}
	now := &yaml.Node{Kind: yaml.DocumentNode, Content: []*yaml.Node{&body}}
	if was.Kind == 0 {
		now.HeadComment = strings.TrimSpace(old) // it has only comments, if anything
	}
	keepComments(&was, now)
	var b bytes.Buffer
	encoder := yaml.NewEncoder(&b)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(now), encoder.Close())
	return b.Bytes(), err
}

func keepComments(was, now *yaml.Node) {
	if was.Kind != now.Kind {
		return
	}
	now.HeadComment, now.LineComment, now.FootComment = was.HeadComment, was.LineComment, was.FootComment
	stride := 1
	if now.Kind == yaml.MappingNode {
		stride = 2
	}
	earlier := map[string][]*yaml.Node{}
	for entry := range slices.Chunk(was.Content, stride) {
		earlier[identity(now, entry[0])] = entry
	}
	for entry := range slices.Chunk(now.Content, stride) {
		for i, node := range earlier[identity(now, entry[0])] {
			keepComments(node, entry[i])
		}
	}
}

// identity tells a node from its siblings: a key by its text, and an entry of a
// list by its id, topic or decision.
func identity(parent, n *yaml.Node) string {
	if parent.Kind == yaml.SequenceNode && n.Kind == yaml.MappingNode {
		for pair := range slices.Chunk(n.Content, 2) {
			if slices.Contains([]string{"id", "topic", "decision"}, pair[0].Value) {
				return pair[1].Value
			}
		}
	}
	return n.Value
}
