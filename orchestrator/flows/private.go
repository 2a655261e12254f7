package flows

import (
	"strings"

	"github.com/lockflight/lockflight/internal/lazy"
	"github.com/lockflight/lockflight/orchestrator/tracker"
)

// Private is customers' words, which must not be repeated in public.
type Private []string

// PrivateIn returns the text of an item's private pages.
func PrivateIn(item tracker.Item) (p Private) {
	for _, page := range item.Pages {
		if page.Private {
			p = append(p, page.Title, page.Text)
		}
	}
	return p
}

// quoteWords is how many words in a row make a quotation.
const quoteWords = 6

var (
	// In scripts that have no spaces, each letter counts as a word.
	word = lazy.MustCompile(`[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|[\pL\pN]+`)
	// detail matches email addresses and telephone or account numbers.
	detail = lazy.MustCompile(`[\w.+-]+@[\w-]+(?:\.[\w-]+)+|\+?\d[\d ().-]{7,}\d`)
)

const redacted = "[left out]"

// Redact returns text without any quotation, address or long number from p.
func (p Private) Redact(text string) string {
	if len(p) == 0 {
		return text
	}
	source, quotes := strings.ToLower(strings.Join(p, "\n")), map[string]bool{}
	for words := word.FindAllString(source, -1); len(words) >= quoteWords; words = words[1:] {
		quotes[strings.Join(words[:quoteWords], " ")] = true
	}
	text = detail.ReplaceAllStringFunc(text, func(found string) string {
		if strings.Contains(source, strings.ToLower(found)) {
			return redacted
		}
		return found
	})
	places, words := word.FindAllStringIndex(text, -1), word.FindAllString(text, -1)
	var b strings.Builder
	done := 0
	for i := 0; i+quoteWords <= len(words); i++ {
		if !quotes[strings.ToLower(strings.Join(words[i:i+quoteWords], " "))] {
			continue
		}
		if start := places[i][0]; start >= done {
			b.WriteString(text[done:start] + redacted)
		}
		done = places[i+quoteWords-1][1]
	}
	return b.String() + text[done:]
}
