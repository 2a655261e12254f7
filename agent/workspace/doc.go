// Package workspace gives a run its own copy of a repository, and keeps a
// record of every state of it.
//
// A [Workspace] is a git worktree plus a second checkout for checks. Each state
// of the files is a [Tree]. A step that changes files goes through [Apply], which
// holds it to a [Policy] and makes it safe against a crash: a step that never
// finished is saved to a ref and rolled back. A difference found between two
// passes is a person's edit, which is recorded and exempt from policies.
//
// Commands run in the sandbox; see the sandbox package.
//
// # Where to start
//
// An engine opens each run's workspace, and agents and gates find it in their
// task or work. Without an engine, call [Find] and then [Open].
//
//   - To let an agent write, give it a policy, most simply from [Allow].
//   - To judge files, read the tree that the gate was given with [Repo.ReadFile],
//     [Repo.Changes] or [Repo.Diff], against [Workspace.BaseTree].
//   - To run a check, use [Checkout.Run] inside [Workspace.Isolated].
//   - To change files in a backend or a function, use [Apply], and in it [Workspace.Run].
//
// The methods of [Repo] for branches, remotes and packs are what an engine is built
// on. A flow commits and pushes through package orchestrator, which makes steps of
// those acts and asks for consent.
package workspace
