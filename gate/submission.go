package gate

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/lockflight/lockflight/handoff"
)

// A Submission is the input of a [Judge]. All of a panel's members get the same.
type Submission[In, Out handoff.Handoff] struct {
	Input  In  `json:"input"`
	Output Out `json:"output"`
	// Checks is what the gates that are not opinions have found, as Markdown.
	Checks string `json:"checks,omitempty"`
	// Diff is the change since the workspace's base, as from [RenderDiff].
	Diff string `json:"diff,omitempty"`
	// Since is the part of the change that came after the judge last looked.
	Since string `json:"since,omitempty"`

	change diff
	// hint says how to read what Diff only lists.
	hint string
	// read returns a file of the tree under review. It is nil without files.
	read func(path string) ([]byte, error)
}

// Kind implements [handoff.Handoff].
func (Submission[In, Out]) Kind() string { return "submission" }

// Paths returns the files that the work is about.
func (s Submission[In, Out]) Paths() []string {
	paths := slices.Concat(handoff.Paths(s.Input), handoff.Paths(s.Output))
	for _, p := range s.change {
		paths = append(paths, p.Path)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// Markdown returns what was asked, what came back, and the change.
func (s Submission[In, Out]) Markdown() string {
	text := strings.TrimSpace(handoff.Markdown(s.Input)) + "\n\n# The work to judge\n\n" + strings.TrimSpace(handoff.Markdown(s.Output)) + "\n"
	if s.Checks != "" {
		text += "\n## What the engine's checks found\n\n" + s.Checks
	}
	if s.Diff != "" {
		text += "\n## The change\n\n" + s.Diff
	}
	if s.Since != "" {
		text += "\n## What changed since you last looked\n\n" + s.Since
	}
	return text
}

func submissionOf[In, Out handoff.Handoff](ctx context.Context, w Work[In, Out]) (_ Submission[In, Out], err error) {
	s := Submission[In, Out]{Input: w.Input, Output: w.Output}
	for _, v := range w.Passed {
		if !v.Opinion && (v.Summary != "" || len(v.Findings) > 0) {
			s.Checks += fmt.Sprintf("**%s**: %s\n%s\n", v.Gate, v.Summary, v.Findings.Markdown())
		}
	}
	if ws := w.Workspace; ws != nil {
		if s.change, err = w.diffs.between(ctx, ws.Repo(), ws.BaseTree(), w.Tree); err != nil {
			return s, err
		}
		s.hint = fmt.Sprintf("read_diff gives a listed file's diff. If you have no such tool, run `git diff %.12s %.12s -- PATH`.", ws.BaseTree(), w.Tree)
		s.Diff = s.change.markdown(s.hint)
		s.read = func(path string) ([]byte, error) { return ws.Repo().ReadFile(ctx, w.Tree, path) }
	}
	return s, nil
}

// place checks each finding's file and line. It returns the findings with those
// outside the change marked, and those that cite nothing real left unplaced.
func (s Submission[In, Out]) place(findings handoff.Findings) (handoff.Findings, handoff.Faults, error) {
	findings = slices.Clone(findings)
	var faults handoff.Faults
	for i, f := range findings {
		if f.Path == "" || s.read == nil {
			continue
		}
		f.Path = path.Clean(strings.ReplaceAll(f.Path, `\`, "/"))
		changed := s.change.index(f.Path)
		content, err := s.read(f.Path)
		missing, fault := errors.Is(err, fs.ErrNotExist), ""
		lines := bytes.Count(bytes.TrimSuffix(content, []byte("\n")), []byte("\n")) + 1
		switch {
		case missing && slices.Contains(s.Paths(), f.Path):
			f.Line = 0 // it was deleted, or is yet to be written
		case missing:
			fault = "there is no file " + f.Path
		case err != nil:
			return nil, nil, err
		case f.Line > lines:
			fault = fmt.Sprintf("%s has %d lines, so no line %d", f.Path, lines, f.Line)
		default:
			f.Outside = len(s.change) > 0 && (changed < 0 || f.Line > 0 && !s.change[changed].Covers(f.Line))
		}
		if fault != "" {
			faults.Addf(fmt.Sprintf("findings[%d]", i), "%s; cite a real place, or leave out path and line", fault)
			f.Text += " (It cited " + f.Place() + ", which does not exist.)"
			f.Path, f.Line, f.Outside = "", 0, len(s.change) > 0
		}
		findings[i] = f
	}
	return findings, faults, nil
}
