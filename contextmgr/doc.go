// Package contextmgr gives an agent the part of a repository's context that
// applies to its task. It reads the files that teams already keep for Copilot,
// Claude Code and Cursor, and needs no model.
//
//	library := contextmgr.Load(os.DirFS("."))
//	prompt := library.Select(contextmgr.Query{Paths: []string{"src/cart.go"}}).Text()
//
// # Tiers
//
// Context has four tiers. Instructions are given in full when they cover a path.
// Skills are listed by name and description, and memory by title; both are read
// on demand with [Library.Read], and found with [Library.Search]. Scripts are run
// and never read: see [Script].
//
// # In an agent of your own
//
// [Load] once, and put [Selection.Text] in the prompt. Offer the model Read and
// Search as tools. When it turns to other files, select again with [Query.Given], so
// that nothing is sent twice. A [Notebook] keeps the notes that it writes.
//
// For lockflight's agents, package rules under agent does all of that. Package
// agentfile reads the editors' custom agents, and package drift finds the rules
// that no longer match the code.
package contextmgr
