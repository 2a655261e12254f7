// Package drift finds the rules in agents' context files that no longer match
// the code. It needs no model and no network.
//
// [Scan] lists the repository once, as an [Index], and runs each [Scanner] over
// it. A scanner is a plain value, so a team adds its own in a few lines:
//
//	report, err := drift.Scan(ctx, ".", &drift.Options{Scanners: []*drift.Scanner{mine}})
//
// Most names that a search cannot find are not stale: they are examples, or
// belong to a library. So the stock scanners report a name only with evidence
// that it is meant to be in this repository.
//
// [Stock] lists those scanners, and [Options] turn them off by name or keep only what
// a change added. A [Report] prints itself for people, GitHub Actions or SARIF, and
// [Report.Fix] mends the references whose new place is certain.
//
// A scanner of your own reads through its [Pass] and never from the disk, since the
// files may be those of a git tree. Package contextmgr says which files are context,
// and package driftgate, under gate, makes a gate of a scan.
package drift
