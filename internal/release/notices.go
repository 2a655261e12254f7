package main

import (
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var legal = regexp.MustCompile(`(?i)^(?:\w+-)?(?:licen[cs]e|notice|copying|copyright|patents)(?:-[\w.-]+|\.md|\.txt)?$`)

// unlicensed is published with no licence file. It is one file of generated
// annotations, which Temporal's API imports.
const unlicensed = "github.com/nexus-rpc/nexus-proto-annotations"

// notices returns the licences and notices of Go and of all that is compiled
// into the command: those in each package's folder, and above it in its module.
// A module without one is an error, unless it is known as [unlicensed].
func (t target) notices() ([]byte, error) {
	goroot, err := t.goTool("env", "GOROOT")
	if err != nil {
		return nil, err
	}
	packages, err := t.goTool("list", "-deps", "-f", "{{with .Module}}{{.Path}}\t{{.Dir}}\t{{$.Dir}}{{end}}", command)
	if err != nil {
		return nil, err
	}
	texts := map[string][]byte{}
	for line := range strings.SplitSeq("Go\t"+goroot+"\t"+goroot+"\n"+packages, "\n") {
		fields := strings.Split(line, "\t")
		if err := gather(texts, fields[0], fields[1], fields[2]); err != nil {
			return nil, err
		}
	}
	out := []byte("lockflight includes the following work, under these terms.\n")
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		out = fmt.Appendf(out, "\n\n==== %s ====\n\n%s", name, texts[name])
	}
	return out, nil
}

// gather adds the legal files from dir up to its module's root.
func gather(texts map[string][]byte, module, root, dir string) error {
	inside, err := filepath.Rel(root, dir)
	if err != nil {
		return err
	}
	found := false
	for folder := filepath.ToSlash(inside); ; folder = path.Dir(folder) {
		entries, err := os.ReadDir(filepath.Join(root, folder))
		if err != nil {
			return err
		}
		for _, entry := range entries {
			if entry.IsDir() || !legal.MatchString(entry.Name()) {
				continue
			}
			found = true
			if texts[path.Join(module, folder, entry.Name())], err = os.ReadFile(filepath.Join(root, folder, entry.Name())); err != nil {
				return err
			}
		}
		if folder == "." {
			break
		}
	}
	if !found && module == unlicensed {
		texts[module] = []byte("Its authors publish this module with no licence file. Temporal's Go API imports it.\n")
	} else if !found {
		return fmt.Errorf("%s has no licence file in %s; find out its terms before releasing it", module, root)
	}
	return nil
}
