// @ts-check
// Usage: node langgraph.cjs DATABASE STEPS VALUE
// Prints how long a graph takes to run one node that many times, with each
// step's checkpoint on disk before the next begins.
const assert = require('node:assert');
const { Annotation, END, START, StateGraph } = require('@langchain/langgraph');
const { SqliteSaver } = require('@langchain/langgraph-checkpoint-sqlite');

/** @typedef {{count: number, value: string}} State */

/** @type {(database: string, steps: number, value: string) => Promise<number>} */
async function milliseconds(database, steps, value) {
  const checkpointer = SqliteSaver.fromConnString(database);
  checkpointer.db.pragma('journal_mode = WAL');
  checkpointer.db.pragma('synchronous = FULL');
  checkpointer.db.pragma('fullfsync = 1');
  const graph = new StateGraph(Annotation.Root({ count: Annotation(), value: Annotation() }))
    .addNode('step', (/** @type {State} */ state) => ({ count: state.count + 1, value }))
    .addEdge(START, 'step')
    .addConditionalEdges('step', (/** @type {State} */ state) => (state.count < steps ? 'step' : END))
    .compile({ checkpointer });
  const start = performance.now();
  const last = await graph.invoke({ count: 0 }, { configurable: { thread_id: 'run' }, recursionLimit: steps + 1, durability: 'sync' });
  const took = performance.now() - start;
  assert.equal(last.count, steps);
  return took;
}

const [database, steps, value] = process.argv.slice(2);
milliseconds(database, Number(steps), value).then((took) => console.log(`${took.toFixed(3)}ms`));
