package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/lockflight/lockflight/agent"
	"github.com/lockflight/lockflight/agent/ide"
	"github.com/lockflight/lockflight/agent/workspace"
	"github.com/lockflight/lockflight/agent/workspace/sandbox"
	"github.com/lockflight/lockflight/cmd/cli/config"
	"github.com/lockflight/lockflight/cmd/cli/screen"
	"github.com/lockflight/lockflight/gate"
	"github.com/lockflight/lockflight/internal/lazy"
	"github.com/lockflight/lockflight/orchestrator"
)

// A patient holds what the examinations so far have found. What they could not
// find is zero.
type patient struct {
	*app
	// model is that of --model.
	model string
	at    checkout
	base  workspace.Base
	cfg   *config.Config
	box   sandbox.Sandbox
}

// examinations run in order. Each says what it found, or returns an error that
// has the cause and the cure.
var examinations = []struct {
	name string
	run  func(context.Context, *patient) (string, error)
}{
	{"git", examineGit},
	{"configuration", examineConfig},
	{"model", examineModel},
	{"tracker", examineTracker},
	{"sandbox", examineSandbox},
	{"checks", examineChecks},
	{"servers", examineServers},
}

var errNotExamined = errors.New("not checked; mend the above first")

// A diagnosis is one line of what doctor prints.
type diagnosis struct {
	Name string `json:"name"`
	OK   bool   `json:"ok"`
	Text string `json:"text"`
}

func doctorCommand(a *app) *cobra.Command {
	p := &patient{app: a}
	cmd := &cobra.Command{
		Use: "doctor", Short: "Check that a run has all that it needs", Args: asInUse, ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			var found []diagnosis
			var ailing []string
			for _, exam := range examinations {
				text, err := exam.run(cmd.Context(), p)
				if err != nil {
					text = oneLine(err)
				}
				if found = append(found, diagnosis{exam.name, err == nil, text}); err != nil && !errors.Is(err, errNotExamined) {
					ailing = append(ailing, exam.name)
				}
			}
			if err := a.print(map[string]any{"ok": ailing == nil, "checks": found}, func() { a.showDiagnoses(found) }); err != nil || ailing == nil {
				return err
			}
			return orchestrator.Refusef("a run cannot start yet; mend %s as described", strings.Join(ailing, ", "))
		},
	}
	cmd.Flags().StringVar(&p.model, "model", "", "check for a run with --model `SPEC`")
	return cmd
}

func (a *app) showDiagnoses(found []diagnosis) {
	for _, d := range found {
		mark := a.out.Mark(gate.Pass)
		if d.Text == errNotExamined.Error() {
			mark = "-"
		} else if !d.OK {
			mark = a.out.Mark(gate.Revise)
		}
		a.out.Say(mark+" "+screen.Pad(a.out.Paint(screen.Strong, d.Name), len("configuration  ")), a.out.Paint(screen.Plain, d.Text))
	}
}

func examineGit(ctx context.Context, p *patient) (_ string, err error) {
	if p.at, err = p.checkout(ctx); err != nil {
		return "", err
	}
	if p.base, err = p.at.Base(ctx, ""); err != nil {
		return "", err
	}
	version, err := p.at.Git(ctx, "version")
	return fmt.Sprintf("%s; runs start from %s (%.7s)", version, p.base.Branch, p.base.Commit), err
}

func examineConfig(_ context.Context, p *patient) (_ string, err error) {
	if p.at.Repo == nil {
		p.cfg = new(config.Config) // so that the model can still be checked
		return "", errNotExamined
	}
	if p.cfg, err = p.config(p.at); err != nil {
		return "", err
	}
	if !p.cfg.Found {
		return "there is no " + config.File + ", so the defaults hold", nil
	}
	return config.File + " is valid", nil
}

func examineModel(_ context.Context, p *patient) (string, error) {
	if p.cfg == nil {
		return "", errNotExamined
	}
	models, _ := p.models(p.cfg)
	if spec := strings.TrimSpace(p.model); spec != "" {
		models = allTiers(spec)
	}
	for _, spec := range slices.DeleteFunc(models.Specs(), func(spec string) bool { return spec == ide.Spec }) {
		backend, err := openModel(spec)
		if err := cmp.Or(err, agent.Budget(p.cfg.Budget).Allows(backend, spec, p.cfg.PriceTable())); err != nil {
			return "", err
		}
	}
	return p.describeModels(p.cfg, models) + "; no call was made", nil
}

func examineSandbox(ctx context.Context, p *patient) (string, error) {
	box, err := chosenSandbox(ctx, cmp.Or(p.cfg, new(config.Config)))
	if err != nil {
		return "", err
	}
	if out, err := tryIn(ctx, box, "git version"); err != nil || !strings.HasPrefix(out, "git version") {
		return "", fmt.Errorf("git does not run in it (%w: %s); install git among the system's programs, or the image's", cmp.Or(err, errors.New("wrong output")), out)
	}
	p.box = box
	return box.Name(), nil
}

// tryIn runs a line in the sandbox, in an empty folder.
func tryIn(ctx context.Context, box sandbox.Sandbox, line string) (string, error) {
	dir, err := os.MkdirTemp("", "lockflight-doctor-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // leftovers among temporary files do no harm
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	var stdout, stderr strings.Builder
	code, err := box.Run(ctx, sandbox.Command{Line: line, Dir: dir, Write: []string{dir}, Stdout: &stdout, Stderr: &stderr})
	if err == nil && code != 0 {
		err = fmt.Errorf("exit %d", code)
	}
	return stdout.String() + stderr.String(), err
}

// programName matches a line that starts with a program to be found on PATH.
var programName = lazy.MustCompile(`^(\w[\w.-]*)(?:\s|$)`)

func examineChecks(ctx context.Context, p *patient) (string, error) {
	if p.base.Commit == "" || p.cfg == nil || p.box == nil {
		return "", errNotExamined
	}
	tree, err := p.at.TreeOf(ctx, p.base.Commit)
	if err != nil {
		return "", err
	}
	checks, err := p.cfg.Checks.Resolve(ctx, p.at.Repo, tree, p.box.Shell())
	if err != nil {
		return "", err
	}
	find := map[string]string{"sh": "command -v ", "PowerShell": "Get-Command "}[p.box.Shell()]
	var lines []string
	for _, c := range slices.Concat(checks.Setup, checks.Test, checks.Lint) {
		if m := programName.FindStringSubmatch(c.Run); m != nil {
			if _, err := tryIn(ctx, p.box, find+m[1]); err != nil {
				return "", fmt.Errorf("%s is not to be found in the sandbox; install it on PATH, or change checks in %s", m[1], config.File)
			}
		}
		lines = append(lines, c.String())
	}
	if len(checks.Test) == 0 {
		return "there is no code to test yet", nil
	}
	return strings.Join(lines, "\n"), nil
}
