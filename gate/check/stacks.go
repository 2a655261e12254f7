package check

import (
	"path"
	"slices"
	"strings"

	"github.com/lockflight/lockflight/internal/lazy"
)

func (d *detection) findGo() {
	modules := d.files.folders("go.mod")
	for _, dir := range modules {
		if len(modules) > 1 && !d.ownsGoFile(dir) {
			continue
		}
		tool := "go "
		if d.outsideGoWork(dir) {
			tool = d.shell.with("GOWORK", `"off"`, tool)
		}
		d.found("Go", Command{Run: tool + "test -json -count=1 ./...", Dir: dir})
		d.Lint.add(dir, tool+"vet ./...")
		// With -e, a test may import a package that is yet to be written.
		d.Install.add(dir, tool+"mod tidy -e")
		if d.files.has(dir, "vendor/modules.txt") {
			d.Install.add(dir, tool+"mod vendor -e")
		} else {
			d.Setup.add(dir, tool+"mod download")
		}
	}
}

// ownsGoFile reports whether a module has code besides that of modules in it.
func (d *detection) ownsGoFile(dir string) bool {
	return slices.ContainsFunc(d.files.paths, func(file string) bool {
		if path.Ext(file) != ".go" || !under(dir, file) {
			return false
		}
		module, _ := d.files.nearest(folderOf(file), "go.mod")
		return module == dir
	})
}

// nearest returns the closest folder, from dir upwards, that has the file.
func (l *listing) nearest(dir, name string) (string, bool) {
	for ; !l.has(dir, name); dir = folderOf(dir) {
		if dir == "" {
			return "", false
		}
	}
	return dir, true
}

var goComment = lazy.MustCompile(`//.*`)

// outsideGoWork reports whether a module lies under a go.work that omits it.
func (d *detection) outsideGoWork(dir string) bool {
	root, ok := d.files.nearest(dir, "go.work")
	words := strings.Fields(goComment.ReplaceAllString(d.files.text(root, "go.work"), ""))
	return ok && !slices.ContainsFunc(words, func(word string) bool {
		word = strings.Trim(word, `"()`)
		return word != "" && cleanPath(path.Join(root, word)) == dir
	})
}

func (d *detection) findPython() {
	dirs := outermost(d.files.folders("pyproject.toml", "setup.{py,cfg}", "{pytest,tox}.ini", "requirements*.txt"))
	if dirs == nil {
		dirs = []string{""}
	}
	for _, dir := range dirs {
		project := d.files.text(dir, "pyproject.toml")
		var lists []string
		settings := project + d.files.text(dir, "setup.cfg")
		for _, name := range []string{"requirements.txt", "requirements-dev.txt", "requirements-test.txt", "requirements_dev.txt", "dev-requirements.txt", "test-requirements.txt"} {
			if d.files.has(dir, name) {
				lists, settings = append(lists, "-r "+name), settings+d.files.text(dir, name)
			}
		}
		if !strings.Contains(settings, "pytest") && !d.files.has(dir, "pytest.ini") && !d.files.holds(dir, "**/{test_*,*_test}.py") {
			continue
		}
		python := d.shell.either("python3", "python")
		switch packaged := strings.Contains(project, "[project]") || d.files.has(dir, "setup.py"); {
		case d.files.has(dir, "uv.lock"):
			d.Setup.add(dir, "uv sync --frozen --all-extras")
			d.Install.add(dir, "uv lock")
			python = "uv run --no-sync python"
		case d.files.has(dir, "poetry.lock"):
			poetry := d.shell.with("POETRY_VIRTUALENVS_IN_PROJECT", `"true"`, "poetry ")
			d.Setup.add(dir, poetry+"install")
			d.Install.add(dir, poetry+"lock")
			python = d.venv()
		case packaged || lists != nil:
			if packaged {
				// pip passes over an extra that the project does not have.
				lists = append(lists, `-e ".[test,tests,dev]"`)
			}
			d.Setup.add(dir, python+" -m venv .venv", d.venv()+" -m pip install pytest "+strings.Join(lists, " "))
			python = d.venv()
		}
		d.found("pytest", Command{Run: python + " -m pytest --continue-on-collection-errors " + d.shell.reportFlag("--junitxml", "pytest.xml"), Dir: dir})
	}
}

func (d *detection) venv() string { return d.shell.either(".venv/bin/python", `.venv\Scripts\python`) }

var dotnetTests = lazy.MustCompile(`(?i)Microsoft\.NET\.Test\.Sdk|xunit|nunit|MSTest|IsTestProject`)

// findDotnet takes the outermost solutions, or else each test project.
func (d *detection) findDotnet() {
	var targets []string
	for _, dir := range outermost(d.files.folders("*.{sln,slnx}")) {
		i := slices.IndexFunc(d.files.paths, func(file string) bool {
			return folderOf(file) == dir && strings.HasPrefix(path.Ext(file), ".sln")
		})
		targets = append(targets, d.files.paths[i])
	}
	if targets == nil {
		for _, file := range d.files.paths {
			if strings.HasSuffix(file, "proj") && isManifest(file) && !foreign(file) && dotnetTests.MatchString(d.files.text(file)) {
				targets = append(targets, file)
			}
		}
	}
	for _, target := range targets {
		dir, name := folderOf(target), d.shell.quote(path.Base(target))
		d.found(".NET", Command{Run: "dotnet test " + name + " --no-restore --logger trx --results-directory " + d.shell.report(""), Dir: dir})
		d.Setup.add(dir, "dotnet restore "+name)
		d.Install.add(dir, "dotnet restore "+name)
	}
}

// findJVM gives the tests the network, since Maven and Gradle fetch parts of
// their test runners only once there are tests to run.
func (d *detection) findJVM() {
	tool := func(dir, installed, wrapper, windows string) string {
		if !d.files.has(dir, wrapper) {
			return installed
		}
		return d.shell.either("./"+wrapper, `.\`+wrapper+windows)
	}
	for _, dir := range outermost(d.files.folders("pom.xml")) {
		d.found("Maven", Command{
			Run: tool(dir, "mvn", "mvnw", ".cmd") + ` -B -q test "-Dmaven.test.failure.ignore=true"`, Dir: dir,
			Reports: []string{"**/target/surefire-reports/TEST-*.xml"}, Network: true,
		})
	}
	for _, dir := range outermost(d.files.folders("{build,settings}.gradle{,.kts}")) {
		d.found("Gradle", Command{
			Run: tool(dir, "gradle", "gradlew", ".bat") + " test --continue --no-build-cache --no-daemon --console=plain", Dir: dir,
			Reports: []string{"**/build/test-results/**/TEST-*.xml"}, Network: true,
		})
	}
}

func (d *detection) findCargo() {
	for _, dir := range outermost(d.files.folders("Cargo.toml")) {
		// Only standard error says which file each result belongs to.
		d.found("Cargo", Command{Run: "cargo test --workspace --no-fail-fast --offline 2>&1", Dir: dir})
		d.Setup.add(dir, "cargo fetch")
		if d.files.has(dir, "Cargo.lock") {
			d.Install.add(dir, "cargo fetch")
		}
	}
}
