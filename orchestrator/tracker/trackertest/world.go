// Package trackertest checks a tracker's driver, and lets a test act as the
// people and the CI around one.
//
// A [World] is one repository on a service, real or fake. [Run] is the suite
// that every driver passes: give it a function that makes a new World. Whole
// flows can be tested on a World too. The packages adotest, giteatest and githubtest
// make Worlds, and [Local] is that of the local tracker.
package trackertest

import (
	"github.com/lockflight/lockflight/orchestrator/tracker"
)

// A World is one repository with its items, its pull requests and its CI. It
// starts with one commit, of README.md, on main.
type World struct {
	// Tracker acts as Bot. Its Remote is "origin" if the service hosts the code.
	Tracker tracker.Tracker
	// WithToken returns the tracker with another token. It is nil where there is none.
	WithToken func(token string) tracker.Tracker
	// Bot and Writer may write to the repository. Stranger may only read and comment.
	Bot, Writer, Stranger tracker.Person

	// GitURL can be cloned and pushed to with no more set-up. It is empty where
	// nothing is pushed.
	GitURL string
	// Config is the lines of lockflight.yaml, and Env the NAME=value pairs, by
	// which the command reaches the service as Bot.
	Config string
	Env    []string

	// Tap sees Bot's API requests. It may be nil.
	Tap *Tap

	// Service is the rest of the world. One that embeds a nil Service can leave
	// out the actions on parts that its Tracker does not have.
	Service
}

// A Service does what people and CI do, without going through the driver. An
// action that goes wrong fails the test. Unless it takes a person, it is the
// Writer's. When it returns, the driver can see what it did.
type Service interface {
	// NewItem files an item, and returns what [tracker.Items.Item] takes: its id
	// on a hosted service.
	NewItem(title, body string) string
	// EditItem replaces an item's text.
	EditItem(id, title, body string)
	CloseItem(id string)
	DeleteItem(id string)
	// AddTag and RemoveTag report whether the service let that person.
	AddTag(by tracker.Person, id, tag string) bool
	RemoveTag(by tracker.Person, id, tag string) bool

	// CommentOnItem and CommentOnPull return the comment's id.
	CommentOnItem(by tracker.Person, id, text string) string
	CommentOnPull(by tracker.Person, id, text string) string
	// CommentInline comments on a line that the pull request adds.
	CommentInline(by tracker.Person, id string, note tracker.Note)

	// Report gives the result of a check of a pushed commit. It replaces an
	// earlier one of the same name.
	Report(c tracker.Commit, b Build)

	MarkReady(id string)
	// Merge merges a pull request in git too, and marks it ready first if need be.
	Merge(id string)
	ClosePull(id string)

	// AllItems and AllPulls return all that there are, oldest first. Items come
	// with their tags, but need not have comments or links.
	AllItems() []tracker.Item
	AllPulls() []tracker.Pull
	// Requests counts the API requests that have been made with Bot's token.
	Requests() int
}

// A Build is what CI made of a commit.
type Build struct {
	Name  string
	State tracker.CheckState
	Log   string
	// Reports are JUnit XML or TRX files by name.
	Reports map[string][]byte
}
