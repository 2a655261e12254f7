// Package tracker defines what lockflight needs from the place where a team
// keeps its work items and pull requests.
//
// The interfaces are narrow, so items in one service can go with code in
// another, and a driver of one's own need fill in only what its flows use. A
// driver carries out what it is told: consent, markers and dry runs belong to
// the engine. All text is Markdown, and a driver cuts what is too long for its
// service with [Fit]. The trackertest package checks a driver.
//
// # Using one
//
// A [Tracker] is a set of those interfaces. Packages ado, github and gitea open one
// on a service, and package local on files. Give it to an engine in its options.
// [Join] takes the items of one and the code of another, and package links adds
// readers for the pages that items link to.
//
// # Writing a driver
//
// Implement [Items] and [Pulls], or only one and Join the other. [CI] lets runs wait
// for builds, and [Tags] with a [Forum] lets the watcher start and answer them.
// Wrap [ErrNotFound] and its like in your errors, since flows decide on them. Where
// a service keeps an item as one text, [Draft.Markdown], [Edit.Apply] and [Revision]
// do most of the work.
package tracker
