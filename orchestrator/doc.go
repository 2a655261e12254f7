// Package orchestrator turns a flow into runs that survive crashes and wait for
// people.
//
// A flow is any agent. An [Engine] gives each run of it a journal, a worktree, a
// budget and a backend, and calls it until it returns or waits:
//
//	engine, err := orchestrator.Open(ctx, ".", &orchestrator.Options{Backend: backend})
//	run, err := orchestrator.Drive(ctx, engine, flow, item, nil)
//	if run.State == orchestrator.Waiting {
//		fmt.Println(run.Waiting.Text)
//	}
//
// # Driving runs
//
// A waiting run holds no process. [Engine.Approve], [Engine.Reply] and
// [Engine.Resume] go on with it, from this process or another. Waiting is a state
// and not an error. A process that did not start the run needs its flow in
// [Options.Flows].
//
// [Options] hold for an engine, and [Settings] for one run. [Engine.Status] and
// [Engine.Log] say where a run stands and how it got there, [Output] gives its
// result, and [Options.Observe] hears of each step as it happens.
//
// # Writing a flow
//
// To resume a run, the engine calls its flow again from the top, and each recorded
// step returns at once. So read the clock, a file or a service only inside
// [journal.Do].
//
// Inside a flow, [Current] describes the run, [Commit] puts a tree on its branch,
// and [Write] is the one door to a tracker or a remote. [Report] sets what the run
// shows as its result. A flow whose answer is no returns a [Rejection], and one
// whose input or configuration is at fault a [Refusal].
//
// # The packages under this one
//
//   - flows has the ready flows, and the stages to build others from.
//   - tracker says what is needed of the place for items and pull requests, and has
//     the drivers under it.
//   - watch starts and answers runs from a tracker, and web from a browser.
//   - audit and telemetry observe an engine.
//   - temporal shares its runs out among several machines.
package orchestrator
