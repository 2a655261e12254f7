// Package tool holds what a model can call: the built-in file, search and shell
// tools, and [New] for one's own.
//
// An agent's definition names the built-in tools that it is offered; [Builtin]
// lists them. Your own go in the agent's options:
//
//	stock := tool.New("stock", "Count an article in the warehouse.", count)
//	buyer := agent.New(definition, &agent.Options[Order, Answer]{Tools: []tool.Tool{stock}})
//
// A tool is given the workspace and the agent's write policy as its [Env]. Read a
// file there with [ReadSource], and set [Tool.Changes] if the tool writes any.
// Packages lsp and mcp make tools of language servers and MCP servers.
package tool
