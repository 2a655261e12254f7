package lsp_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lockflight/lockflight/agent"
	"github.com/lockflight/lockflight/agent/tool"
	"github.com/lockflight/lockflight/agent/tool/lsp"
	"github.com/lockflight/lockflight/handoff/journal"
	"github.com/lockflight/lockflight/internal/testenv"
)

func ExampleNeeded() {
	al := lsp.Server{Files: "**/*.al", Command: []string{"al-server", "--stdio"}}
	for _, s := range lsp.Needed(nil, []lsp.Server{al}, []string{"README.md", "app/Sales.al", "tools/main.go"}) {
		fmt.Println(s.Name(), s.Files)
	}
	// Output:
	// al-server **/*.al
	// gopls *.go
}

// inScratch returns the lines of a file that the first server wrote in its home.
func (r *rig) inScratch(name string) []string {
	data, err := os.ReadFile(filepath.Join(r.ws.Home(), "servers", "lsp-0", "scratch", "home", name))
	require.NoError(r.t, err)
	return strings.Fields(string(data))
}

func TestAServerStartsOnFirstUseIsConfinedAndComesBack(t *testing.T) {
	t.Parallel()
	testenv.Server(t, "gopls")
	// This wrapper ends its own gopls on request, and logs its starts and ends.
	const wrapper = `echo start >> ~/log; touch planted; exec 3<&0; gopls <&3 & server=$!
		(while [ ! -e die ] || [ -e ~/died ]; do sleep 0.1; done; touch ~/died; kill -9 $server) >/dev/null &
		wait $server; echo end >> ~/log`
	r := newRig(t, map[string]string{"go.mod": "module m\n", "a.go": "package m\n\nfunc A() {}\n"}, lsp.Server{Files: "*.go", Command: []string{"sh", "-c", wrapper}})
	assert.NoDirExists(t, filepath.Join(r.ws.Home(), "servers"))
	r.ask("hover", "a.go", "A")
	r.ask("hover", "a.go", "A")
	assert.Equal(t, []string{"start"}, r.inScratch("log"))
	assert.NoFileExists(t, filepath.Join(r.ws.Dir(), "planted"))

	r.shell("touch die; printf 'var _ = A\n' >> a.go")
	for len(r.inScratch("log")) < 3 { // whenever it dies, no call fails
		assert.Equal(t, []string{"a.go:3", "a.go:4"}, places(r.ask("references", "a.go", "A")))
	}
	assert.Equal(t, []string{"start", "end", "start"}, r.inScratch("log"))
}

func TestABrokenServerIsGivenUpAndCostsNoEdit(t *testing.T) {
	t.Parallel()
	r := newRig(t, map[string]string{"a.al": "one", "b.txt": "text"}, lsp.Server{Files: "*.al", Command: []string{"sh", "-c", "echo start >> ~/log; echo no licence >&2; exit 3"}})
	_, err := r.try("symbols", args{"path": "a.al"})
	assert.ErrorContains(t, err, "exit code 3. no licence")
	assert.Regexp(t, `^Edited a.al.\n\[not checked for errors: .*no licence`, r.edit("a.al", "one", "two"))
	assert.Len(t, r.inScratch("log"), 3)

	for path, want := range map[string]string{"b.txt": "no language server covers", "../a.al": "not inside the repository", "c.al": "c.al: "} {
		_, err = r.try("hover", args{"path": path, "symbol": "one"})
		assert.ErrorContains(t, err, want)
	}
	_, err = r.try("hover", args{"path": "a.al", "symbol": " ."})
	assert.ErrorContains(t, err, "symbol is empty")
}

func TestWhatTheExtensionOffers(t *testing.T) {
	t.Parallel()
	r := newRig(t, map[string]string{"a.al": "call total", "notes.txt": "only prose"})
	ctx := journal.New().Context(t.Context())
	offered := func(s lsp.Server, named ...string) (got agent.Request) {
		backend, err := lsp.Extension([]lsp.Server{s})(ctx, r.ws, agent.BackendFunc(func(_ context.Context, r agent.Request) ([]byte, error) {
			got = r
			return nil, nil
		}))
		require.NoError(t, err)
		_, err = backend.Run(ctx, agent.Request{Workspace: r.ws, Definition: agent.Definition{Tools: named}})
		require.NoError(t, err)
		return got
	}
	al := lsp.Server{Files: "*.al", Command: []string{"git"}}
	for _, s := range []lsp.Server{{Files: "*.cob", Command: al.Command}, {Files: "*.al", Command: []string{"no-such-server"}}, {Files: "*.al"}} {
		got := offered(s, "grep", "edit_file", "hover")
		assert.Empty(t, got.Tools)
		assert.Equal(t, []string{"grep", "edit_file"}, got.Definition.Tools)
	}
	assert.Empty(t, offered(al, "read_file").Tools)

	r.tools = offered(al, "read_file", "list_files", "grep").Tools
	testenv.Write(t, r.ws.Dir(), map[string]string{"new.go": "package new"})
	var names []string
	added := 0
	for i, again := range offered(al, "read_file", "list_files", "grep").Tools {
		assert.Equal(t, r.tools[i].Description, again.Description, "a new kind of file must not change the prefix")
		stock, _ := tool.Builtin(again.Name)
		names, added = append(names, again.Name), added+size(again)-size(stock)
	}
	assert.Equal(t, []string{"symbols", "definition", "references", "hover", "list_files", "grep"}, names)
	assert.Less(t, added, 1100)
	t.Log(added, "bytes are added")
	assert.Contains(t, r.tools[4].Description, "definition")
	assert.Contains(t, r.tools[5].Description, "in .al files, references")
	assert.Contains(t, r.call("grep", args{"pattern": `\btotal\b`}), "references with one of these paths and the symbol total")
	assert.NotContains(t, r.call("grep", args{"pattern": "call t"}), "references")
	assert.NotContains(t, r.call("grep", args{"pattern": "prose"}), "references")
}

func size(t tool.Tool) int {
	if t.Name == "" {
		return 0
	}
	data, _ := json.Marshal(args{"name": t.Name, "description": t.Description, "parameters": t.Schema})
	return len(data)
}
