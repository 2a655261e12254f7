package check

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/lockflight/lockflight/internal/lazy"
)

// A packageManager holds the commands in which npm, pnpm and yarn differ.
type packageManager struct{ name, setup, install, exec string }

type packageJSON struct {
	Scripts, Dependencies, DevDependencies map[string]string
	Workspaces                             json.RawMessage
}

func (d *detection) packageAt(dir string) (p packageJSON) {
	// A manifest that is not JSON is reported by the package manager, at setup.
	_ = json.Unmarshal([]byte(d.files.text(dir, "package.json")), &p)
	return p
}

func (p packageJSON) uses(name string) bool {
	return p.Dependencies[name] != "" || p.DevDependencies[name] != ""
}

func (d *detection) managerAt(dir string) (_ packageManager, locked bool) {
	const quiet = " --no-audit --no-fund"
	switch {
	case d.files.has(dir, "pnpm-lock.yaml"):
		return packageManager{"pnpm", "pnpm install --frozen-lockfile", "pnpm install --lockfile-only --no-frozen-lockfile --ignore-scripts", "pnpm exec "}, true
	case strings.Contains(d.files.text(dir, "yarn.lock"), "\n__metadata:"):
		return packageManager{"yarn", "yarn install --immutable", "yarn install --mode=update-lockfile", "yarn run "}, true
	case d.files.has(dir, "yarn.lock"):
		return packageManager{"yarn", "yarn install --frozen-lockfile", "yarn install --ignore-scripts", "yarn run "}, true
	case d.files.has(dir, "package-lock.json") || d.files.has(dir, "npm-shrinkwrap.json"):
		return packageManager{"npm", "npm ci" + quiet, "npm install --package-lock-only --ignore-scripts" + quiet, "npx --no-install "}, true
	}
	return packageManager{"npm", "npm install --no-package-lock" + quiet, "", "npx --no-install "}, false
}

const nodeTestFiles = "**/{*.test,*-test,*_test,test,test/**/*}.{js,mjs,cjs}"

func (d *detection) findNode() {
	dirs := d.files.folders("package.json")
	if dirs == nil && d.files.holds("", nodeTestFiles) {
		d.found("node:test", Command{Run: d.nodeTest("node --test")})
	}
	// A workspace's members are installed with its root.
	members := map[string][]string{}
	var roots []string
	for _, dir := range dirs {
		_, locked := d.managerAt(dir)
		i := slices.IndexFunc(roots, func(root string) bool {
			return !locked && under(root, dir) && (d.packageAt(root).Workspaces != nil || d.files.has(root, "pnpm-workspace.yaml"))
		})
		if i < 0 {
			roots = append(roots, dir)
		} else {
			members[roots[i]] = append(members[roots[i]], dir)
		}
	}
	for _, root := range roots {
		manager, _ := d.managerAt(root)
		before := len(d.Test)
		// A root that names a runner itself runs its members' tests.
		if len(members[root]) > 0 && !namesRunner.MatchString(d.packageAt(root).Scripts["test"]) {
			for _, dir := range members[root] {
				d.findRunner(dir, manager, dirs)
			}
		}
		if len(d.Test) == before {
			d.findRunner(root, manager, dirs)
		}
		for _, dir := range append([]string{root}, members[root]...) {
			if d.packageAt(dir).uses("@playwright/test") && d.files.holds(dir, "playwright.config.*") {
				line := d.shell.with("PLAYWRIGHT_JUNIT_OUTPUT_NAME", d.shell.report("playwright.xml"), manager.exec+"playwright test --pass-with-no-tests --reporter=junit")
				d.found("Playwright", Command{Run: line, Dir: dir})
			}
		}
		if len(d.Test) == before {
			continue
		}
		d.Setup.add(root, manager.setup)
		if manager.install != "" {
			d.Install.add(root, manager.install)
		}
		if d.packageAt(root).Scripts["lint"] != "" {
			d.Lint.add(root, manager.name+" run lint")
		}
	}
}

var (
	namesRunner = lazy.MustCompile(`\b(vitest|jest)\b|\bnode .*--test\b`)
	// plainScript matches a script that means the same in every shell.
	plainScript = lazy.MustCompile(`^[\w ./=:@,*"'-]*$`)
	// endsInRunner finds the runner that gets the flags added to a script.
	endsInRunner = lazy.MustCompile(`\b(vitest|jest|react-scripts test)\b[^&|;]*$`)
	nodeTestFlag = lazy.MustCompile(`\b(?:node|tsx) (?:[^&|;]* )?--test( |$)`)
	ownReporter  = lazy.MustCompile(` --test-reporter(-destination)?[= ]\S+`)
	watching     = lazy.MustCompile(` (--watch(All)?(=\w+)?|--ui)\b`)
	vitestStart  = lazy.MustCompile(`^vitest( run| watch| dev)?\b`)
)

// findRunner copies a plain test script into the command, so that a later
// edit of the script changes nothing.
func (d *detection) findRunner(dir string, manager packageManager, packages []string) {
	p := d.packageAt(dir)
	script := strings.TrimSpace(watching.ReplaceAllString(p.Scripts["test"], ""))
	if script == "" || strings.Contains(script, "no test specified") || strings.HasPrefix(script, "playwright ") {
		switch nested := slices.ContainsFunc(packages, func(other string) bool { return other != dir && under(dir, other) }); {
		case p.uses("vitest"):
			script = "vitest"
		case p.uses("jest"):
			script = "jest"
		case !nested && !p.uses("@playwright/test") && d.files.holds(dir, nodeTestFiles):
			script = "node --test"
		default:
			return
		}
	}
	simple := plainScript.MatchString(script)
	viaScript := manager.name + " run test"
	if manager.name == "npm" {
		viaScript += d.shell.either(" --", " '--'")
	}
	found := func(stack string, c Command) {
		c.Dir = dir
		d.found(stack, c)
	}
	switch runner, bare := endsInRunner.FindStringSubmatch(script), withoutOwnFlags(script); {
	case simple && strings.HasPrefix(script+" ", "vitest "):
		found("Vitest", d.vitestAfter(manager.exec+vitestStart.ReplaceAllString(bare, "vitest run"), bare))
	case simple && strings.HasPrefix(script+" ", "jest "):
		found("Jest", d.jestAfter(manager.exec+bare, bare))
	case runner != nil && runner[1] == "vitest":
		found("Vitest", d.vitestAfter(viaScript, runner[0]))
	case runner != nil:
		found("Jest", d.jestAfter(viaScript, runner[0]))
	case simple && strings.HasPrefix(script, "node ") && nodeTestFlag.MatchString(script):
		found("node:test", Command{Run: d.nodeTest(script)})
	case d.shell != powerShell && nodeTestFlag.MatchString(script):
		found("node:test", Command{Run: `export PATH="$PWD/node_modules/.bin:$PATH"; ` + d.nodeTest(script)})
	default:
		found("a test script that writes no report", Command{Run: manager.name + " run test"})
	}
}

// nodeSpec makes node print why a file did not load, which its report omits.
const nodeSpec = " --test-reporter=spec --test-reporter-destination=stdout"

// nodeTest puts the reporters straight after --test, ahead of any paths.
func (d *detection) nodeTest(script string) string {
	script = ownReporter.ReplaceAllString(script, "")
	end := nodeTestFlag.FindStringSubmatchIndex(script)[2]
	return script[:end] + " --test-reporter=junit " + d.shell.reportFlag("--test-reporter-destination", "node.xml") + nodeSpec + script[end:]
}
