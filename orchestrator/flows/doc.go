// Package flows holds the ready flows, the stages that they share and the briefs
// of their agents.
//
// A flow is an agent written as an ordinary Go function, and uses nothing that
// another program could not. Give one to [orchestrator.Drive] as it is, extend
// it through its options, or build another from the stages.
//
// [Deliver] takes a work item to a pull request, and [DeliverOptions] adds gates and
// reviewers to it or replaces its agents. The other ready flows are the packages
// under this one: story, requirements, feature, phase and review.
//
// # Stages
//
// These are the parts of Deliver, in its order, with the handoff that each leaves:
//
//   - Prepare: [Baseline] and [ReadLinks].
//   - Analyse: [Analyzer] in [Analyse], for an [Analysis].
//   - Plan: [Planner] under [PlanPanel] and [ApprovePlan], for a [Plan].
//   - Build: [TestWriter] in [WriteTests], and [Coder], together in [Implement], for [Built].
//   - Prove and review: [Sync], [Checks] and [CodePanel].
//   - Publish: [Publish] with [Describer], then [CI], [Preview], [ApproveDraft] and [AwaitMerge].
//   - After the merge: [Documenter] and [DocsWriter] in [Document], for a [Release].
//
// The gates that have type parameters serve a flow with other handoffs too, and
// [Propose] is Publish for such a flow. [Definition] gives a stock agent's brief.
//
// # Outward writes
//
// [Push], [OpenPull], [MarkReady], [PostComment], [CreateItem] and [UpdateItem] go
// through [orchestrator.Write]. So each has consent, is made once, and is left out
// of a dry run.
package flows
