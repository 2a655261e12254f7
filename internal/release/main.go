// Release builds the command for each system, and writes the archives and their
// checksums. Run it at the root of a clean checkout of a tag:
//
//	go run ./internal/release [-o DIR] [-for OS/ARCH,...] [-- BUILD FLAGS]
//
// The version is the one that Go takes from git: the tag, or else one made of the
// commit's time and hash. Build flags replace the usual ones.
package main

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"debug/buildinfo"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

const (
	command = "./cmd/lockflight"
	systems = "linux/amd64,linux/arm64,darwin/amd64,darwin/arm64,windows/amd64,windows/arm64"
)

func main() {
	log.SetFlags(0)
	dir := flag.String("o", "dist", "the folder to write to")
	targets := flag.String("for", systems, "the systems to build for")
	flag.Parse()
	flags := flag.Args()
	if len(flags) == 0 {
		flags = []string{"-trimpath", "-ldflags=-s -w"}
	}
	if err := release(*dir, strings.Split(*targets, ","), flags); err != nil {
		log.Fatal("release: ", err)
	}
}

func release(dir string, targets, flags []string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	var sums []byte
	for _, name := range targets {
		system, arch, ok := strings.Cut(name, "/")
		if !ok {
			return fmt.Errorf("%q is no system; write it as in linux/amd64", name)
		}
		file, data, err := target{system, arch}.archive(flags)
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(dir, file), data, 0o644); err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(data), file)
		fmt.Println(filepath.Join(dir, file))
	}
	return os.WriteFile(filepath.Join(dir, "SHA256SUMS"), sums, 0o644)
}

// A target is a system to build for.
type target struct{ system, arch string }

// goTool runs the go command for the target, and returns its output.
func (t target) goTool(args ...string) (string, error) {
	cmd := exec.Command("go", args...)
	cmd.Env = append(os.Environ(), "GOOS="+t.system, "GOARCH="+t.arch, "CGO_ENABLED="+cmp.Or(os.Getenv("CGO_ENABLED"), "0"))
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("go %s for %s/%s: %w", args[0], t.system, t.arch, err)
	}
	return strings.TrimSpace(string(out)), nil
}

func (t target) build(flags []string) (_ []byte, err error) {
	scratch, err := os.MkdirTemp("", "release-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	path := filepath.Join(scratch, "built")
	if _, err := t.goTool(append(append([]string{"build", "-buildvcs=true", "-o", path}, flags...), command)...); err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}

// archive returns the name and the content of the target's archive.
func (t target) archive(flags []string) (name string, data []byte, err error) {
	program, err := t.build(flags)
	if err != nil {
		return "", nil, err
	}
	version, committed, err := stampOf(program)
	if err != nil {
		return "", nil, err
	}
	notices, err := t.notices()
	if err != nil {
		return "", nil, err
	}
	name = fmt.Sprintf("lockflight_%s_%s_%s", version, t.system, t.arch)
	suffix, extension, pack := "", ".tar.gz", tarball
	if t.system == "windows" {
		suffix, extension, pack = ".exe", ".zip", zipped
	}
	files := []file{{name + "/lockflight" + suffix, 0o755, program}, {name + "/NOTICES.txt", 0o644, notices}}
	for _, own := range []string{"LICENSE", "README.md", "CHANGELOG.md"} {
		text, err := os.ReadFile(own)
		if err != nil {
			return "", nil, err
		}
		files = append(files, file{name + "/" + own, 0o644, text})
	}
	data, err = pack(files, committed)
	return name + extension, data, err
}

// stampOf returns the version that a program reports, and the time of its commit.
func stampOf(program []byte) (version string, committed time.Time, err error) {
	info, err := buildinfo.Read(bytes.NewReader(program))
	if err != nil {
		return "", committed, err
	}
	for _, setting := range info.Settings {
		if setting.Key == "vcs.time" && strings.HasPrefix(info.Main.Version, "v") {
			committed, err = time.Parse(time.RFC3339, setting.Value)
			return info.Main.Version, committed, err
		}
	}
	return "", committed, errors.New("the build has no version; run this in a git clone")
}
