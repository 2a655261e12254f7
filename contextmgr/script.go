package contextmgr

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/lockflight/lockflight/contextmgr/internal/tree"
	"github.com/lockflight/lockflight/handoff/plain"
	"github.com/lockflight/lockflight/internal/lazy"
)

// A Script is a program that an agent calls as a tool, without reading it.
type Script struct {
	// Name is fit to be a tool's name.
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	// Path is the script's file. If it is empty, Run is the program and its first arguments.
	Path string   `json:"path,omitempty"`
	Run  []string `json:"run,omitempty"`
	// Folder is the skill's folder, if it has one.
	Folder     string      `json:"folder,omitempty"`
	Parameters []Parameter `json:"parameters,omitempty"`
}

// A Parameter is one argument of a script. PowerShell gets it by name. Any other
// script gets --NAME VALUE, a bare --NAME for a true boolean, and --NAME VALUE
// for each item of a list.
type Parameter struct {
	Name string `json:"name" yaml:"name"`
	// Type is string (the default), integer, number, boolean or list (of strings).
	Type        string   `json:"type,omitempty" yaml:"type"`
	Description string   `json:"description,omitempty" yaml:"description"`
	Required    bool     `json:"required,omitempty" yaml:"required"`
	Choices     []string `json:"choices,omitempty" yaml:"choices"`
	// Positional passes the value alone, after those that have names.
	Positional bool `json:"positional,omitempty" yaml:"positional"`
}

// interpreters holds the program for each kind of script but PowerShell.
var interpreters = map[string]string{".sh": "bash", ".bash": "bash", ".py": "python3", ".js": "node", ".mjs": "node", ".cjs": "node", ".rb": "ruby"}

func isPowerShell(name string) bool { return strings.EqualFold(path.Ext(name), ".ps1") }

func isScript(name string) bool {
	return (isPowerShell(name) || interpreters[strings.ToLower(path.Ext(name))] != "") && path.Base(name)[0] != '_'
}

var (
	notInName     = lazy.MustCompile(`[^A-Za-z0-9-]+`)
	validName     = lazy.MustCompile(`^[A-Za-z_][A-Za-z0-9_-]{0,63}$`)
	openingRemark = lazy.MustCompile(`\A(?:#!.*\n)?(?:\s*#.*(?:coding[:=]|shellcheck|[Cc]opyright|SPDX|[Rr]equires -).*\n)*\s*(?:#+|//+|/\*+|"""|''')[\s*]*(\pL[^\n]*?)\s*(?:"""|'''|\*/)?(?:\n|\z)`)
)

func toolName(name string) string {
	name = notInName.ReplaceAllString(name, "_")
	if !validName.MatchString(name[:1]) {
		name = "_" + name
	}
	return name[:min(len(name), 64)]
}

// LoadScript reads what a script says about itself. A PowerShell script's
// parameters come from its param block and its help. Any other takes one list,
// args, and is described by its opening comment.
func LoadScript(fsys fs.FS, name string) (Script, error) {
	if !isPowerShell(name) && interpreters[strings.ToLower(path.Ext(name))] == "" {
		return Script{}, errors.New("it is no PowerShell, shell, Python, JavaScript or Ruby script; give its command instead")
	}
	source, err := tree.Text(fsys, name)
	if err != nil {
		return Script{}, err
	}
	s := Script{Name: toolName(cmp.Or(strings.TrimSuffix(path.Base(name), path.Ext(name)), "script")), Path: name}
	declared := false
	if isPowerShell(name) {
		s.Description, s.Parameters, declared = readPowerShell(source)
	}
	if m := openingRemark.FindStringSubmatch(source); m != nil && s.Description == "" {
		s.Description = m[1]
	}
	if !declared {
		s.Parameters = []Parameter{{Name: "args", Type: "list", Positional: true}}
	}
	s.Description = plain.Clip(plain.Line(s.Description), maxDescription)
	return s, nil
}

// Validate returns what is wrong with a script's names and types, if anything.
func (s Script) Validate() error {
	if !validName.MatchString(s.Name) {
		return fmt.Errorf("the name %q must be up to 64 letters, digits, - and _, and start with a letter", s.Name)
	} else if s.Path == "" && len(s.Run) == 0 {
		return errors.New("it has nothing to run; give a file or a command")
	}
	for i, p := range s.Parameters {
		switch {
		case !validName.MatchString(p.Name):
			return fmt.Errorf("the parameter %q must be up to 64 letters, digits, - and _, and start with a letter", p.Name)
		case !slices.Contains([]string{"", "string", "integer", "number", "boolean", "list"}, p.Type):
			return fmt.Errorf("%s has the type %q; use string, integer, number, boolean or list", p.Name, p.Type)
		case len(p.Choices) > 0 && !slices.Contains([]string{"", "string", "list"}, p.Type):
			return fmt.Errorf("%s has choices, which are for a string or a list; remove them", p.Name)
		case slices.ContainsFunc(s.Parameters[:i], func(q Parameter) bool { return q.Name == p.Name }):
			return fmt.Errorf("the parameter %s is given twice; remove one", p.Name)
		}
	}
	return nil
}

// Stage copies a script from fsys into dir, under the same path, so that a
// sandbox need be shown nothing else. A skill's script comes with the skill's
// files, and any other with the scripts and modules beside it.
func (s Script) Stage(fsys fs.FS, dir string) error {
	if s.Path == "" {
		return nil
	}
	main, err := tree.Find(fsys, s.Path)
	if err != nil {
		return fmt.Errorf("%s: %s", s.Path, tree.Cause(err))
	}
	files := []tree.Entry{main}
	if s.Folder != "" {
		files = append(files, tree.Files(fsys, s.Folder, func(string, error) {})...) // Load has listed those problems
	} else {
		beside, _ := fs.ReadDir(fsys, path.Dir(s.Path)) // the script itself may be enough
		for _, d := range beside {
			ext := strings.ToLower(path.Ext(d.Name()))
			if e, err := tree.Find(fsys, path.Join(path.Dir(s.Path), d.Name())); err == nil && e.Type.IsRegular() &&
				d.Name()[0] != '.' && (interpreters[ext] != "" || slices.Contains([]string{".ps1", ".psm1", ".psd1"}, ext)) {
				files = append(files, e)
			}
		}
	}
	for _, e := range files {
		target := filepath.Join(dir, e.Path)
		err := e.Use(fsys, func(data []byte) error {
			if interpreters[path.Ext(e.Path)] == "bash" { // which cannot run what Windows saved
				if text, err := plain.Decode(data); err == nil {
					data = []byte(text)
				}
			}
			return errors.Join(os.MkdirAll(filepath.Dir(target), 0o755), os.WriteFile(target, data, 0o755))
		})
		if err != nil && (e == main || !errors.Is(err, tree.ErrTooLarge)) {
			return fmt.Errorf("%s: %s", e.Path, tree.Cause(err))
		}
	}
	return nil
}

func interpreter(name string) string {
	program := interpreters[strings.ToLower(path.Ext(name))]
	if program == "python3" && runtime.GOOS == "windows" {
		return "python"
	}
	return program
}
