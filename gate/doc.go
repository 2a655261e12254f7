// Package gate decides whether an agent's work may go on.
//
// A [Gate] looks at a piece of [Work] and gives a [Verdict]. Gates combine into
// gates ([All], [Panel]), an agent becomes one through [Judge], a person through
// [Approval], and an agent under gates is an agent again ([Refine]):
//
//	plan := gate.Refine("plan", planner, 5,
//		gate.Panel("panel", reviewers, nil),
//		gate.Approval[Item, Plan]("plan"))
//
// A verdict is a judgement. An error means that none was reached, and no
// combinator turns one into a pass. Gates hold no state of a run, and need no
// orchestrator, journal or workspace.
//
// # Writing one
//
// Give [Func] a function that returns [Decide] of its findings. A blocking finding
// sends the work back, and reaches the agent as feedback. [Check] runs a gate by
// itself, as in a test. [WithData] leaves evidence that later gates read with
// [Data], and [Over] fits a gate to another flow's handoffs.
//
// # Reviewers
//
// [Reviewer] has a model judge by a definition. It answers with a [Judgement]:
// a [Review], a [Rating], a [Validation] or a type of your own. Such a verdict is
// an opinion, which a person may waive. That of a [Func] cannot be waived unless it
// says so. [QualityThenValidator] lets one agent mend the work before another
// judges it.
//
// # Ready gates
//
// Package check proves a change with the project's own tests, and driftgate keeps
// its instructions true. Package flows, under orchestrator, has the stock panels
// and the gates that push and wait for CI.
package gate
