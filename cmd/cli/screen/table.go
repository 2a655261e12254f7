package screen

import (
	"bytes"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"
)

const gap = "  "

// Table writes rows of painted cells under their headings, after a margin. On a
// narrow terminal the widest columns wrap.
func (s *Screen) Table(margin string, headings []string, rows [][]string) {
	head := make([]string, len(headings))
	for i, heading := range headings {
		head[i] = s.Line(Faint, heading)
	}
	text := table(append([][]string{head}, rows...), s.width()-len(margin))
	if margin != "" {
		text = []byte(indent(margin, string(text)))
	}
	_, _ = s.Write(append(text, '\n')) // a terminal has nowhere else to report a failure
}

func table(rows [][]string, width int) []byte {
	widths := columnWidths(rows, width)
	length := 0
	for _, w := range widths {
		length += w + len(gap)
	}
	text := make([]byte, 0, len(rows)*min(length, 200))
	for _, row := range rows {
		start := len(text)
		for i, cell := range row {
			room := widths[i] - cellWidth(cell)
			if room < 0 || strings.Contains(cell, "\n") {
				text = append(text[:start], tallRow(row, widths)...)
				break
			}
			text = append(text, cell...)
			for range room + len(gap) {
				text = append(text, ' ')
			}
		}
		text = append(bytes.TrimRight(text, " "), '\n')
	}
	return text[:len(text)-1]
}

// columnWidths narrows the widest columns until all fit the width.
func columnWidths(rows [][]string, width int) []int {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], min(cellWidth(cell), width))
		}
	}
	excess := -width - len(gap)
	for _, w := range widths {
		excess += w + len(gap)
	}
	for ; excess > 0 && slices.Max(widths) > minWidth/2; excess-- {
		widths[slices.Index(widths, slices.Max(widths))]--
	}
	return widths
}

// tallRow lays out a row that takes several lines.
func tallRow(row []string, widths []int) string {
	var cells []string
	for i, cell := range row {
		if cellWidth(cell) > widths[i] {
			cell = ansi.Wrap(cell, widths[i], "/_")
		}
		first, rest, more := strings.Cut(cell, "\n")
		if cell = Pad(first, widths[i]+len(gap)); more {
			cell += "\n" + rest
		}
		cells = append(cells, cell)
	}
	return indent("", lipgloss.JoinHorizontal(lipgloss.Top, cells...))
}

// cellWidth spares plain ASCII the cost of measuring, which shows in a long table.
func cellWidth(cell string) int {
	for i := range len(cell) {
		if cell[i] < ' ' || cell[i] > '~' {
			return lipgloss.Width(cell)
		}
	}
	return len(cell)
}
