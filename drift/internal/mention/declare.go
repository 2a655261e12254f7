package mention

import (
	"strings"

	"github.com/lockflight/lockflight/internal/lazy"
)

var (
	// Each of these ends where the name begins.
	keyword = lazy.MustCompile(`^\s*(?:[\w()@]+\s+)*(?:class|interface|struct|enum|record|trait|type|object|protocol|module|func|function\*?|def|fn|fun)\s+(?:\([^()]*\)\s*|(?:<[^()]*> )?[\w<>?*, ]+\.)?$|^(?:export\s+)?(?:const|var|let)\s+$`)
	member  = lazy.MustCompile(`^\s*(?:(?:public|private|protected|internal|static|async)\s+)+(?:[\w.<>,?\[\] ]+\s)?$|^\s+(?:void|[A-Z][\w.<>,?\[\]]*) $`)
	field   = lazy.MustCompile(`^\s*(?:["'#]|this\.|self\.)?`)
	// What a line overrides is declared elsewhere, often in a library.
	overrides = lazy.MustCompile(`^\s*(?:\w+ )*override `)
	// signature starts where a member's name ends. A generic type before one does not match.
	signature = lazy.MustCompile(`^(?:<[\w, ]+>)?\(|^ \{ get`)
	// Each of these starts where a name at the start of a line ends.
	body  = lazy.MustCompile(`^\s+(?:struct|interface) \{|^\([^()]*\)(?:: [^=]+)? \{\s*$`)
	value = lazy.MustCompile(`^["']?\??(?::\s| = )`)
)

// Declares reports whether a line of source, in any common language, declares
// the name as a type, a function or a top-level value.
func Declares(line, name string) bool {
	if rest, ok := strings.CutPrefix(strings.TrimSpace(line), name); ok && body.MatchString(rest) {
		return true
	}
	if len(line) > maxLine || strings.HasPrefix(strings.TrimSpace(line), "import ") || overrides.MatchString(line) {
		return false
	}
	for _, at := range identifier.FindAllStringIndex(line, -1) {
		if line[at[0]:at[1]] != name {
			continue
		}
		before, after := line[:at[0]], line[at[1]:]
		if keyword.MatchString(before) || member.MatchString(before) && signature.MatchString(after) {
			return true
		}
	}
	return false
}

// Sets reports whether a line of source starts by giving the name a value or a
// type, as that of a field, a key or a parameter does.
func Sets(line, name string) bool {
	rest, ok := strings.CutPrefix(field.ReplaceAllString(line, ""), name)
	return ok && value.MatchString(rest)
}

// Distinctive reports whether a name is made of several words, as in
// orderTotal, OrderTotal or order_total, and so is unlikely to be anyone's.
func Distinctive(name string) bool {
	return name != strings.ToUpper(name) && (humps.MatchString(name) || strings.Contains(strings.Trim(name, "_"), "_") ||
		len(name) > 3 && name[:2] == strings.ToUpper(name[:2]) && name[0] != '_')
}
