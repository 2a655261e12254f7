// Package screen lays out text for people: colour, wrapping, tables, Markdown
// and a live view of a run. Away from a terminal it gives plain, unwrapped lines.
//
// Start with [New]. For the command's live view in a program that has its own
// engine, make [Progress.Observe] an observer of that engine.
package screen

import (
	"fmt"
	"io"
	"os"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"github.com/lockflight/lockflight/handoff/plain"
)

// A Screen is an output stream, which may be a terminal.
type Screen struct {
	io.Writer
	terminal *os.File
	colour   bool
	pipeline bool
}

// New returns the screen that writes to w. It has colour if w is a terminal and
// NO_COLOR is not set.
func New(w io.Writer) *Screen {
	s := &Screen{Writer: w, pipeline: inPipeline()}
	if s.pipeline {
		s.Writer = defusing{w}
	}
	if f, ok := w.(*os.File); ok && term.IsTerminal(int(f.Fd())) {
		lipgloss.EnableLegacyWindowsANSI(f)
		s.terminal, s.colour = f, os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	}
	return s
}

// Terminal reports whether the screen is one.
func (s *Screen) Terminal() bool { return s.terminal != nil }

// unbounded is the size of a screen that is no terminal.
const unbounded = 1 << 30

func (s *Screen) size() (width, height int) {
	if s.terminal == nil {
		return unbounded, unbounded
	}
	if width, height, err := term.GetSize(int(s.terminal.Fd())); err == nil && width > 0 {
		return width, height
	}
	return 80, 24
}

func (s *Screen) width() int {
	width, _ := s.size()
	return width
}

// A Tone is what a piece of text means to the eye.
type Tone int

// The tones.
const (
	Plain Tone = iota
	Strong
	Faint
	Good
	Bad
	Warning
	Code
	emphasis
)

// The colours are the terminal's own, so they suit light and dark themes.
var styles = map[Tone]lipgloss.Style{
	Strong:   lipgloss.NewStyle().Bold(true),
	Faint:    lipgloss.NewStyle().Faint(true),
	Good:     lipgloss.NewStyle().Foreground(lipgloss.Green),
	Bad:      lipgloss.NewStyle().Foreground(lipgloss.Red),
	Warning:  lipgloss.NewStyle().Foreground(lipgloss.Yellow),
	Code:     lipgloss.NewStyle().Foreground(lipgloss.Cyan),
	emphasis: lipgloss.NewStyle().Italic(true),
}

// Paint returns text, made printable, in a tone. The other methods take text
// that has been through it. Each word has its own codes, so lines can break anywhere.
func (s *Screen) Paint(tone Tone, text string) string {
	if text = plain.Printable(text); s.pipeline {
		text = githubCommand.ReplaceAllString(text, `$1\::`)
	}
	if !s.colour || tone == Plain {
		return text
	}
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		words := strings.Split(line, " ")
		for j, word := range words {
			if word != "" {
				words[j] = styles[tone].Render(word)
			}
		}
		lines[i] = strings.Join(words, " ")
	}
	return strings.Join(lines, "\n")
}

// Line is [Screen.Paint] for text that must stay on one line.
func (s *Screen) Line(tone Tone, text string) string { return s.Paint(tone, plain.Line(text)) }

// Say writes painted text after a lead, wrapped so that it stays clear of the lead.
func (s *Screen) Say(lead, text string) { fmt.Fprintln(s, s.hang(lead, text)) }

func (s *Screen) hang(lead, text string) string {
	return indent(lead, wrap(text, s.width()-lipgloss.Width(lead)))
}

// minWidth is the narrowest that text is wrapped to.
const minWidth = 20

// wrap breaks lines at spaces only, so that a path or a flag can be copied whole.
func wrap(text string, width int) string {
	var b strings.Builder
	for line := range strings.SplitSeq(text, "\n") {
		used := 0
		for i, word := range strings.Split(line, " ") {
			n := lipgloss.Width(word)
			if i > 0 && used+1+n > max(width, minWidth) {
				b.WriteByte('\n')
				used = 0
			} else if i > 0 {
				b.WriteByte(' ')
				used++
			}
			b.WriteString(word)
			used += n
		}
		b.WriteByte('\n')
	}
	return strings.TrimSuffix(b.String(), "\n")
}

// indent puts lead before the first line, and as much space before the others.
func indent(lead, text string) string {
	lines, space := strings.Split(text, "\n"), strings.Repeat(" ", lipgloss.Width(lead))
	for i, line := range lines {
		lines[i], lead = strings.TrimRight(lead+line, " "), space
	}
	return strings.Join(lines, "\n")
}

// Pad returns painted text with spaces after it, up to a width.
func Pad(text string, width int) string {
	return text + strings.Repeat(" ", max(width-lipgloss.Width(text), 0))
}

func clip(text string, width int) string { return ansi.Truncate(text, width, "…") }
