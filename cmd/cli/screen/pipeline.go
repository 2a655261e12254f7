package screen

import (
	"io"
	"os"

	"github.com/lockflight/lockflight/internal/lazy"
)

// A pipeline's agent obeys commands that it finds in a job's output: Azure's
// anywhere in a line, and GitHub's at its start.
var (
	azureCommand  = lazy.MustCompile(`(?i)##(vso\[|\[)`)
	githubCommand = lazy.MustCompile(`(?m)^(\s*)::`)
)

func inPipeline() bool { return os.Getenv("TF_BUILD") != "" || os.Getenv("GITHUB_ACTIONS") != "" }

// defusing is a stream in which nothing is one of Azure's commands. The escape
// is JSON's, so a value that is printed as JSON keeps its meaning.
type defusing struct{ io.Writer }

func (d defusing) Write(p []byte) (int, error) {
	_, err := d.Writer.Write(azureCommand.ReplaceAll(p, []byte(`#\u0023$1`)))
	return len(p), err
}
