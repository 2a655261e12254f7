package mcp

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/lockflight/lockflight/handoff/plain"
	"github.com/lockflight/lockflight/internal/lazy"
)

// DefaultTimeout bounds a server's start, and each call.
const DefaultTimeout = 2 * time.Minute

// A Server is a command or a URL. In the text of Command, Env, URL and Headers,
// ${NAME}, ${env:NAME} and ${NAME:-default} stand for the user's variables.
type Server struct {
	// Command is run with no shell, in the sandbox, with the network.
	Command []string
	// Dir is where it runs, which it can read but not change. The default is an empty folder of its own.
	Dir string
	// Env holds all that it gets of the user's environment besides PATH and the
	// like: each is NAME, to pass that variable on, or NAME=VALUE.
	Env []string
	// Read and Docker are as in the sandbox's grants.
	Read   []string
	Docker bool

	// URL is an endpoint of the streamable HTTP transport.
	URL     string
	Headers map[string]string

	// Timeout is [DefaultTimeout] if 0.
	Timeout time.Duration
}

// Validate returns what is wrong with the server, as far as that does not depend on variables.
func (s Server) Validate() error {
	switch {
	case (len(s.Command) == 0) == (s.URL == ""):
		return errors.New("needs either command or url; give one of them")
	case s.URL == "" && len(s.Headers) > 0:
		return errors.New("has headers, which only a url takes; give a command its secrets with env")
	case s.URL != "" && len(s.Env)+len(s.Read) > 0:
		return errors.New("has env or read, which only a command takes; give a url its secrets with headers")
	case s.URL != "" && !variable.MatchString(s.URL):
		if u, err := url.Parse(s.URL); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
			return errors.New("has a url that is not valid; give one that starts with https:// or http://")
		}
	}
	return nil
}

var (
	variable   = lazy.MustCompile(`\$\{(?:env:)?(\w+)(:-[^}]*)?\}`)
	secretName = lazy.MustCompile(`(?i)key|token|secret|passw|auth|cookie|credential|(^|_)pat$`)
)

// expanded returns the server with its variables filled in, and has its secrets masked from then on.
func (s Server) expanded() (_ Server, err error) {
	expand := func(text string) string {
		return variable.ReplaceAllStringFunc(text, func(use string) string {
			m := variable.FindStringSubmatch(use)
			if os.Getenv(m[1]) == "" && m[2] == "" {
				err = fmt.Errorf("it needs the variable %s; set that, or write ${%[1]s:-} if it may be empty", m[1])
			}
			return cmp.Or(os.Getenv(m[1]), strings.TrimPrefix(m[2], ":-"))
		})
	}
	named := func(name, value string) string {
		if value = expand(value); secretName.MatchString(name) {
			plain.Hide(value[strings.LastIndexByte(value, ' ')+1:]) // what follows "Bearer"
		}
		return value
	}
	out := s
	out.Command, out.Env, out.Headers, out.URL = nil, nil, map[string]string{}, expand(s.URL)
	for _, word := range s.Command {
		out.Command = append(out.Command, expand(word))
	}
	for _, entry := range s.Env {
		if name, value, ok := strings.Cut(entry, "="); ok {
			out.Env = append(out.Env, name+"="+named(name, value))
		} else if value, ok := os.LookupEnv(name); ok {
			out.Env = append(out.Env, name+"="+value)
		}
	}
	for name, value := range s.Headers {
		out.Headers[name] = strings.TrimSpace(named(name, value))
	}
	return out, cmp.Or(err, out.Validate())
}
