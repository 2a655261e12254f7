package mention

import (
	"path"
	"slices"
	"strings"

	"github.com/lockflight/lockflight/drift/internal/lazy"
)

// A shell is what earlier commands of a block have done.
type shell struct {
	dir string
	// away says that they have left the repository, or made the folder that they work in.
	away bool
	// made lists the paths that they created.
	made []string
	// heredoc is the word that ends the text being read.
	heredoc string
}

var (
	prompt     = lazy.Regexp(`^\s*(?:\$|>|PS[^>]*>)\s+`)
	separator  = lazy.Regexp(`&&|\|\||[;|]`)
	shellWord  = lazy.Regexp(`(?:[^\s"']+|"[^"]*"|'[^']*')+`)
	heredoc    = lazy.Regexp(`<<-?\s*['"]?(\w+)`)
	assignment = lazy.Regexp(`^\w+=`)
	probe      = lazy.Regexp(`2> ?/dev/null|\btest -\w |\[ !? ?-\w |Test-Path`)
	taskName   = lazy.Regexp(`^[A-Za-z][\w:./-]*\w$`)
	folderNote = cue(`^\s*#.*\b(?:from|in|inside)\s+(?:the\s+)?([\w.-]+/[\w./-]*)`)

	// makers create the paths that they are given.
	makers = []string{"mkdir", "touch", "cp", "mv", "tee", "ln", "rm", "New-Item", "curl", "wget"}
	// elsewhere take arguments that look like paths and are not this repository's.
	elsewhere    = []string{"gh", "docker", "kubectl", "helm", "ssh", "scp", "echo", "az", "aws", "brew", "adb", "printf"}
	interpreters = []string{"bash", "sh", "pwsh", "python", "python3", "node"}
	gitPaths     = []string{"add", "diff", "log", "blame"}
)

func (p *parser) command(s *shell, index int, line string, claim Claim) {
	if s.heredoc != "" {
		if strings.TrimSpace(line) == s.heredoc {
			s.heredoc = ""
		}
		return
	}
	if m := heredoc().FindStringSubmatch(line); m != nil {
		s.heredoc = m[1]
	}
	if m := folderNote().FindStringSubmatch(line); m != nil {
		s.dir = m[1]
	}
	line, remark, _ := strings.Cut(" "+prompt().ReplaceAllString(line, ""), " #")
	if hedgedAfter().MatchString(remark) || probe().MatchString(line) || index > 0 && strings.HasPrefix(p.lines[index-1], "# ") && hedgedLead().MatchString(p.lines[index-1]) {
		claim = max(claim, Hedged)
	}
	for _, part := range separator().Split(line, -1) {
		words := shellWord().FindAllString(strings.Trim(part, " ()"), -1)
		for len(words) > 0 && (assignment().MatchString(words[0]) || words[0] == "sudo" || words[0] == "time") {
			words = words[1:]
		}
		if len(words) > 0 && !s.away {
			p.simple(s, index, words, claim)
		}
	}
}

func (p *parser) simple(s *shell, index int, words []string, claim Claim) {
	if len(words) > 1 && words[0] == "docker" && words[1] == "compose" {
		words = append([]string{"docker-compose"}, words[2:]...)
	}
	program, args := words[0], words[1:]
	m := Mention{Place: Command, Claim: claim, Dir: s.dir}
	switch {
	case program == "cd" && len(args) > 0:
		m.Text = args[0]
		if s.away = !pathShape().MatchString(m.Text) || path.IsAbs(m.Text) || slices.Contains(s.made, m.Text); !s.away {
			p.path(m, index)
			s.dir = path.Join(s.dir, m.Text)
		}
		return
	case slices.Contains(elsewhere, program), program == "git" && (len(args) == 0 || !slices.Contains(gitPaths, args[0])):
		return
	case slices.Contains(makers, program):
		s.made = append(s.made, args...)
		return
	}
	for _, name := range tasks(program, args) {
		p.add(Mention{Kind: Script, Place: Command, Claim: claim, Text: name, Via: program}, index)
	}
	for i, word := range words {
		if i > 0 && writesTo().MatchString(words[i-1]) || writesTo().MatchString(word) {
			s.made = append(s.made, word)
			continue
		}
		if strings.HasPrefix(word, "-") {
			_, word, _ = strings.Cut(word, "=")
		}
		m.Needed = i == 0 && strings.HasPrefix(word, "./") || i == 1 && slices.Contains(interpreters, program) || i > 0 && words[i-1] == "-f" && program == "docker-compose"
		made := slices.ContainsFunc(s.made[max(0, len(s.made)-50):], func(made string) bool { return strings.HasPrefix(word, made) })
		if m.Text = strings.TrimRight(word, ",:"); !made && !strings.Contains(word, " ") {
			p.path(m, index)
		}
	}
}

var writesTo = lazy.Regexp(`^(?:\d?>>?|-o$|--?(?:out|dest|save|report|log|results)[\w-]*|--[\w-]+-file$|new$|init$|create$)`)

// tasks returns the scripts or targets that a command runs.
func tasks(program string, args []string) []string {
	// These flags are followed by a value.
	valued := []string{"-C", "-f", "--file", "--filter", "-F", "-w", "--workspace", "workspace", "--prefix", "--cwd", "--dir", "--justfile"}
	var plain []string
	for i, arg := range args {
		if arg == "--" || arg == "-" || strings.ContainsAny(arg[:1], "<>(") {
			break
		}
		if arg[0] != '-' && !assignment().MatchString(arg) && !slices.Contains(valued, arg) && (i == 0 || !slices.Contains(valued, args[i-1])) {
			plain = append(plain, arg)
		}
	}
	if len(plain) == 0 {
		return nil
	}
	switch program {
	case "make", "just":
		if slices.Contains([]string{"sure", "a", "an", "the", "it", "changes"}, plain[0]) {
			return nil
		}
		if program == "just" {
			plain = plain[:1] // the rest are its arguments
		}
	case "npm", "pnpm", "yarn", "bun":
		switch run := plain[0] == "run" || plain[0] == "run-script"; {
		case slices.Contains(args, "--if-present"):
			return nil
		case run && len(plain) > 1 && !strings.ContainsAny(plain[1], "./"):
			plain = plain[1:2]
		case program == "npm" && plain[0] == "test", program != "npm" && strings.Contains(plain[0], ":"):
			plain = plain[:1] // any other word could be a command or a program
		default:
			return nil
		}
	default:
		return nil
	}
	if end := slices.IndexFunc(plain, func(name string) bool { return !taskName().MatchString(name) }); end >= 0 {
		return plain[:end]
	}
	return plain
}
