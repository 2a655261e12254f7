package mcp

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"

	"github.com/lockflight/lockflight/internal/lazy"
)

// An entry is a server as Claude Code, VS Code and Visual Studio write it.
type entry struct {
	Type, Command, Cwd, EnvFile, URL string
	Args                             []string
	Env                              map[string]json.RawMessage
	Headers                          map[string]string
}

var editorVariable = lazy.MustCompile(`\$\{(input:[^}]*|workspaceFolder|workspaceFolderBasename|userHome|pathSeparator|/)\}`)

// Entry returns the named server of an editor's file, such as .mcp.json or
// .vscode/mcp.json, whose text may have comments. root is the folder that the
// editor opens, and inputs holds the answer to each ${input:ID}.
func Entry(text, name, root string, inputs map[string]string) (Server, error) {
	var file struct {
		Servers, MCPServers map[string]json.RawMessage
		Inputs              []struct{ ID, Default string }
	}
	data, err := hujson.Standardize([]byte(text + "\n"))
	if err == nil {
		err = json.Unmarshal(data, &file)
	}
	if err != nil {
		return Server{}, fmt.Errorf("it is not a valid list of servers (%s); mend it", strings.TrimPrefix(err.Error(), "hujson: "))
	}
	all := map[string]json.RawMessage{}
	maps.Copy(all, file.Servers)
	maps.Copy(all, file.MCPServers)
	if all[name] == nil {
		return Server{}, fmt.Errorf("it has no server %q; it has %s", name, cmp.Or(strings.Join(slices.Sorted(maps.Keys(all)), ", "), "none"))
	}
	var e entry
	switch err := json.Unmarshal(all[name], &e); {
	case err != nil:
		return Server{}, fmt.Errorf("its server %q is not valid (%w); mend it", name, err)
	case e.Type == "sse" || e.Type == "ws":
		return Server{}, fmt.Errorf("its server %q has the type %s; use the server's http endpoint", name, e.Type)
	case e.EnvFile != "":
		return Server{}, errors.New("envFile is not read; name each variable under env")
	}
	home, _ := os.UserHomeDir() // with no home, no path is in it
	values := map[string]string{
		"workspaceFolder": root, "workspaceFolderBasename": filepath.Base(root), "userHome": home,
		"pathSeparator": string(filepath.Separator), "/": string(filepath.Separator),
	}
	for _, input := range file.Inputs {
		values["input:"+input.ID] = input.Default
	}
	for id, value := range inputs {
		values["input:"+id] = value
	}
	return e.server(root, values)
}

func (e entry) server(root string, values map[string]string) (_ Server, err error) {
	s := Server{Headers: map[string]string{}}
	fill := func(text string) string {
		return editorVariable.ReplaceAllStringFunc(text, func(use string) string {
			name := use[2 : len(use)-1]
			if id, asked := strings.CutPrefix(name, "input:"); asked && values[name] == "" {
				err = fmt.Errorf("it asks a person for %s; answer with inputs: {%[1]s: VALUE}, where VALUE may be \"${VARIABLE}\"", id)
			} else if name == "workspaceFolder" {
				s.Dir = root
			}
			return values[name]
		})
	}
	if s.URL = fill(e.URL); e.Command != "" {
		for _, word := range append([]string{e.Command}, e.Args...) {
			s.Command = append(s.Command, fill(word))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(e.Env)) {
		if value := gjson.ParseBytes(e.Env[name]); value.Type != gjson.Null {
			s.Env = append(s.Env, name+"="+fill(value.String()))
		}
	}
	for name, value := range e.Headers {
		s.Headers[name] = fill(value)
	}
	if dir := fill(e.Cwd); filepath.IsAbs(dir) {
		s.Dir = dir
	} else if dir != "" {
		s.Dir = filepath.Join(root, dir)
	}
	return s, err
}
