package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/lockflight/lockflight/internal/lazy"
	"github.com/lockflight/lockflight/internal/scrub"
)

// The engines that [Container] can use.
const (
	Docker = "docker"
	Podman = "podman"
)

// ContainerOptions are the optional settings of [Container].
type ContainerOptions struct {
	// Engine is [Docker] or [Podman]. The default is the first of them that works.
	Engine string
}

type container struct {
	engine, program, image string
	// flags are those that this engine needs for every command.
	flags []string
	// inside returns the name that a path of this machine has in a container.
	inside func(string) string
	host   func() *host

	listing  sync.Mutex
	programs []string // those on the image's PATH, once they have been listed
}

var (
	imageName = lazy.MustCompile(`^[A-Za-z0-9][\w.-]*(:\d+/[a-z0-9][\w.-]*)?(/[a-z0-9][\w.-]*)*(:\w[\w.-]*)?(@sha256:[0-9a-f]{64})?$`)
	// transport is how Podman is told to load an image from this machine's files.
	transport = lazy.MustCompile(`^(atomic|containers-storage|dir|docker-archive|docker-daemon|oci|oci-archive|ostree|sif|tarball):`)
)

// CheckImage returns an error unless an engine could take image only as an image's name.
func CheckImage(image string) error {
	if !imageName.MatchString(image) || transport.MatchString(image) {
		return fmt.Errorf("%q is not an image's name; give one such as node:22 or registry.example.com/team/build:3", image)
	}
	return nil
}

// Container returns a Sandbox that runs each command in a new container of a
// Linux image, which needs sh and is pulled if it is missing. The toolchains are
// the image's. If no engine works, the error wraps [ErrUnavailable].
func Container(ctx context.Context, image string, opts *ContainerOptions) (Sandbox, error) {
	if err := CheckImage(image); err != nil {
		return nil, err
	}
	engines := []string{Docker, Podman}
	if opts != nil && opts.Engine != "" {
		if !slices.Contains(engines, opts.Engine) {
			return nil, fmt.Errorf("the container engine %q is not on offer; use docker or podman", opts.Engine)
		}
		engines = []string{opts.Engine}
	}
	var faults []string
	for _, engine := range engines {
		b := &container{engine: engine, image: image, inside: func(path string) string { return path }, host: sync.OnceValue(surveyForImage)}
		if runtime.GOOS == "windows" {
			b.inside = windowsPath
		}
		if err := b.probe(ctx); err != nil {
			faults = append(faults, err.Error())
			continue
		}
		if _, err := b.ask(ctx, time.Minute, "image", "inspect", image); err != nil {
			if _, err := b.ask(ctx, time.Hour, "pull", "--quiet", image); err != nil {
				return nil, fmt.Errorf("%w; check the image's name, or pull or build it yourself", err)
			}
		}
		return b, nil
	}
	return nil, fmt.Errorf("%w: %s", ErrUnavailable, strings.Join(faults, ", and "))
}

func (b *container) Name() string  { return fmt.Sprintf("a container of %s, on %s", b.image, b.engine) }
func (b *container) Shell() string { return "sh" }

// ask runs one of the engine's own commands.
func (b *container) ask(ctx context.Context, limit time.Duration, args ...string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	cmd, said := exec.CommandContext(ctx, b.program, args...), new(tail)
	cmd.Stderr, cmd.WaitDelay = said, time.Second
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("`%s %s` failed (%w: %s)", b.engine, args[0], err, said.words())
	}
	return out, nil
}

// probe finds the engine, and how it must be told to leave files the user's.
func (b *container) probe(ctx context.Context) (err error) {
	if b.program, err = exec.LookPath(b.engine); err != nil {
		return fmt.Errorf("%s is not installed", b.engine)
	}
	out, err := b.ask(ctx, time.Minute, "info", "--format", "{{json .}}")
	if err != nil {
		return err
	}
	var info struct {
		// Host is Podman's, which may be installed under Docker's name.
		Host                          *struct{ Security struct{ Rootless bool } }
		OSType, OperatingSystem       string
		SecurityOptions, ServerErrors []string
	}
	if err := json.Unmarshal(out, &info); err != nil {
		return fmt.Errorf("`%s info` gave no JSON (%w)", b.engine, err)
	}
	user := fmt.Sprintf("--user=%d:%d", os.Getuid(), os.Getgid())
	if runtime.GOOS == "windows" {
		user = "--user=0:0" // whoever writes to a shared drive, the file is the user's
	}
	switch {
	case len(info.ServerErrors) > 0:
		return fmt.Errorf("%s is not running (%s)", b.engine, scrub.Line(scrub.Mask(info.ServerErrors[0])))
	case info.Host != nil:
		b.flags = []string{user, "--http-proxy=false", "--pid=private"}
		if info.Host.Security.Rootless && runtime.GOOS != "windows" {
			b.flags = append(b.flags, "--userns=keep-id")
		}
	case info.OSType != "linux":
		return errors.New("docker is not set to Linux containers")
	case slices.Contains(info.SecurityOptions, "name=rootless"), strings.Contains(info.OperatingSystem, "Docker Desktop"):
		b.flags = []string{"--user=0:0"} // there, root is the user
	default:
		b.flags = []string{user, "--userns=host"}
	}
	return nil
}

// Path returns the name by which a sandbox's commands know a path of this
// machine. It differs only for a container on Windows, where C:\a is /mnt/c/a.
func Path(box Sandbox, path string) string {
	if b, ok := box.(*container); ok {
		return b.inside(path)
	}
	return path
}

// Has reports whether a sandbox's commands can find a program. A nil one stands
// for this machine.
func Has(box Sandbox, program string) bool {
	b, ok := box.(*container)
	if !ok {
		_, err := exec.LookPath(program)
		return err == nil
	}
	if strings.Contains(program, "/") {
		_, err := b.output("command -v " + quote(program))
		return err == nil
	}
	b.listing.Lock()
	defer b.listing.Unlock()
	if b.programs == nil {
		// After a failure the next caller tries again, and a command says what is wrong.
		if out, err := b.output(`IFS=:; for d in $PATH; do for p in "$d"/*; do echo "${p##*/}"; done; done`); err == nil {
			b.programs = strings.Split(out, "\n")
		}
	}
	return slices.Contains(b.programs, program)
}

func (b *container) output(line string) (string, error) {
	dir, err := os.MkdirTemp("", "lockflight-image-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // leftovers among temporary files do no harm
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()
	var out strings.Builder
	exit, err := b.Run(ctx, Command{Line: line, Dir: dir, Read: []string{dir}, Stdout: &out})
	if err == nil && exit != 0 {
		err = fmt.Errorf("exit %d", exit)
	}
	return out.String(), err
}
