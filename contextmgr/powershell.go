package contextmgr

import (
	"fmt"
	"os/exec"
	"runtime"
	"strings"

	"github.com/lockflight/lockflight/contextmgr/internal/front"
	"github.com/lockflight/lockflight/handoff/plain"
	"github.com/lockflight/lockflight/internal/lazy"
)

var (
	psHelp = lazy.MustCompile(`(?im)^[\s#]*\.(SYNOPSIS|PARAMETER[ \t]+\w+)[ \t]*\n[\s#]*([^.\s#>][^\n]*)`)
	// psText matches a comment or a string.
	psText      = lazy.MustCompile("(?s)<#.*?#>|#[^\n]*|'(?:[^']|'')*'|\"(?:[^\"`]|`.|\"\")*\"")
	psParam     = lazy.MustCompile(`(?is)\A(?:\s*using\s[^\n]*)*(?:\s*\[[\w.]+\([^\n]*?\)\s*\]|\s*\[[\w.]+\([^\]]*\]|\s)*param\s*\(`)
	psType      = lazy.MustCompile(`(?i)\[(?:system\.)?([\w.]+(?:\[\])?)\]\s*(?:\[|$)`)
	psMandatory = lazy.MustCompile(`(?i)\bmandatory\s*(?:=\s*(?:\$true|1)\s*)?[,)]`)
	psSet       = lazy.MustCompile(`(?i)validateset\(([^)]*)\)`)
	psHeld      = lazy.MustCompile(`\x00(\d+)\x00`)
	psVariable  = lazy.MustCompile(`^\$(\w+)`)
)

var psTypes = map[string]string{
	"int": "integer", "int32": "integer", "int64": "integer", "long": "integer", "double": "number", "decimal": "number", "float": "number",
	"switch": "boolean", "bool": "boolean", "boolean": "boolean", "array": "list",
}

// readPowerShell reads a script's help and its param block, if it has one.
func readPowerShell(source string) (synopsis string, parameters []Parameter, declared bool) {
	help := map[string]string{}
	for _, m := range psHelp.FindAllStringSubmatch(source, -1) {
		if key := strings.ToLower(plain.Line(m[1])); help[key] == "" {
			help[key] = plain.Clip(plain.Line(m[2]), maxDescription)
		}
	}
	// With comments gone and strings held aside, every bracket and comma is syntax.
	held := map[string]string{}
	code := psText.ReplaceAllStringFunc(source, func(text string) string {
		if text[0] == '#' || text[0] == '<' {
			return " "
		}
		mark := fmt.Sprintf("\x00%d\x00", len(held))
		held[mark] = text[1 : len(text)-1]
		return mark
	})
	opening := psParam.FindString(code)
	if opening == "" {
		return help["synopsis"], nil, false
	}
	block := code[len(opening):]
	block = block[:outside(block, ')')]
	for _, part := range front.SplitOutside(block, "([{", ")]}") {
		at := outside(part, '$')
		name := psVariable.FindStringSubmatch(part[at:])
		if name == nil {
			continue
		}
		attributes := strings.TrimSpace(part[:at])
		p := Parameter{Name: name[1], Description: help["parameter "+strings.ToLower(name[1])], Required: psMandatory.MatchString(attributes)}
		if m := psType.FindStringSubmatch(attributes); m != nil {
			if p.Type = psTypes[strings.ToLower(m[1])]; strings.HasSuffix(m[1], "[]") {
				p.Type = "list"
			}
		}
		if m := psSet.FindStringSubmatch(attributes); m != nil && (p.Type == "" || p.Type == "list") {
			choices, _, _ := strings.Cut(m[1], "=") // before an option such as ErrorMessage
			for _, mark := range psHeld.FindAllString(choices, -1) {
				p.Choices = append(p.Choices, held[mark])
			}
		}
		parameters = append(parameters, p)
	}
	return help["synopsis"], parameters, true
}

// outside returns the first place of a byte outside all brackets, or the length.
func outside(code string, want byte) int {
	depth := 0
	for i := range len(code) {
		switch c := code[i]; {
		case c == want && depth == 0:
			return i
		case c == '(' || c == '[' || c == '{':
			depth++
		case c == ')' || c == ']' || c == '}':
			depth--
		}
	}
	return len(code)
}

// powerShellCommand passes every string in a variable of the environment, so
// none is ever parsed. PowerShell's own -File can pass no list.
func powerShellCommand(file string, given []argument) Command {
	var c Command
	variable := func(value string) string {
		if value == "" {
			return "''" // Windows has no empty variables
		}
		name := fmt.Sprintf("LOCKFLIGHT_ARGUMENT_%d", len(c.Env))
		c.Env = append(c.Env, name+"="+value)
		return "$env:" + name
	}
	call := []string{"&", variable(file)}
	for _, a := range given {
		var values []string
		for _, value := range a.values {
			switch a.Type {
			case "boolean":
				values = append(values, "$"+value)
			case "integer", "number":
				values = append(values, "("+value+")")
			default:
				values = append(values, variable(value))
			}
		}
		switch {
		case a.Positional:
			call = append(call, values...)
		case a.Type == "list":
			call = append(call, "-"+a.Name+":@("+strings.Join(values, ",")+")")
		default:
			call = append(call, "-"+a.Name+":"+values[0])
		}
	}
	program := "pwsh"
	if _, err := exec.LookPath(program); err != nil && runtime.GOOS == "windows" {
		program = "powershell"
	}
	c.Args = []string{
		program, "-NoLogo", "-NoProfile", "-NonInteractive", "-ExecutionPolicy", "Bypass", "-Command",
		strings.Join(call, " ") + "; if ($?) { exit 0 } elseif ($LASTEXITCODE) { exit $LASTEXITCODE } else { exit 1 }",
	}
	return c
}
