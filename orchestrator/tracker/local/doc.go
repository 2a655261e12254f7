// Package local is the tracker that needs no service. A work item is a Markdown
// file, and a pull request is a local branch and a file with its text.
//
// An item is named by its path, absolute or from the repository's root. Its title
// is the heading that it starts with, or else its first line, and its id is the
// file's name. Front matter may set id, title and tags. There are no comments and
// no CI, and nothing is pushed.
//
// Every engine has one already. Call [New] to read items without an engine, or to
// [tracker.Join] one half of it with a driver that has only the other.
package local
