package llm

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tmc/langchaingo/llms"

	"github.com/lockflight/lockflight/handoff/plain"
)

// ErrorPrefix starts the text of a failed call's result, for which
// [llms.ToolCallResponse] has no field.
const ErrorPrefix = "Error: "

// What compaction keeps.
const (
	maxListed  = 40  // the latest of the dropped calls, a line each
	minClipped = 400 // bytes of each result of the last exchange
)

// An exchange is a reply and all that answers it. It is kept or dropped whole.
type exchange struct {
	reply   Reply
	results []Result
	remarks []string
}

// A history is what the model is sent. Only compact and dropReasoning take from it.
type history struct {
	prompt    Prompt
	dropped   []string // a line for each call that compaction dropped
	notes     []string // the watchers' notes on those calls
	exchanges []exchange
}

func (h *history) messages(opts Options) []llms.MessageContent {
	opening := llms.MessageContent{Role: llms.ChatMessageTypeHuman}
	switch {
	case h.prompt.Shared == "":
	case opts.CacheBreakpoint:
		for _, layer := range layers(h.prompt.Shared) {
			opening.Parts = append(opening.Parts, llms.WithCacheControl(llms.TextPart(layer), &llms.CacheControl{Type: "ephemeral"}))
		}
	default:
		opening.Parts = append(opening.Parts, llms.TextPart(h.prompt.Shared+"\n\n"))
	}
	opening.Parts = append(opening.Parts, llms.TextPart(h.prompt.Own+h.digest()))
	messages := []llms.MessageContent{llms.TextParts(llms.ChatMessageTypeSystem, h.prompt.System), opening}
	for _, x := range h.exchanges {
		messages = append(messages, x.messages(opts.Name)...)
	}
	return messages
}

func (x exchange) messages(model string) []llms.MessageContent {
	reply := llms.MessageContent{Role: llms.ChatMessageTypeAI}
	for _, p := range x.reply.Parts {
		switch {
		case p.Call != nil:
			arguments := p.Call.object()
			if arguments[0] != '{' || !json.Valid([]byte(arguments)) {
				arguments = "{}" // providers refuse a history that holds anything else
			}
			reply.Parts = append(reply.Parts, llms.ToolCall{ID: p.Call.ID, Type: "function", FunctionCall: &llms.FunctionCall{Name: p.Call.Tool, Arguments: arguments}})
		case p.Reasoning == nil:
			reply.Parts = append(reply.Parts, llms.TextPart(p.Text))
		case x.reply.Model != model: // the run has moved to a model that cannot read it
		case p.Reasoning.Opaque != "":
			reply.Parts = append(reply.Parts, llms.RedactedThinkingContent{Data: p.Reasoning.Opaque})
		default:
			reply.Parts = append(reply.Parts, llms.ThinkingContent{Thinking: p.Reasoning.Text, Signature: p.Reasoning.Signature})
		}
	}
	if x.reply.Text() == "" && len(x.results) == 0 {
		reply.Parts = []llms.ContentPart{llms.TextPart("(no reply)")} // nor do they take an empty message
	}
	messages := []llms.MessageContent{reply}
	// Not every provider takes a picture in a result, so pictures follow.
	after := llms.MessageContent{Role: llms.ChatMessageTypeHuman}
	for _, r := range x.results {
		messages = append(messages, llms.MessageContent{Role: llms.ChatMessageTypeTool, Parts: []llms.ContentPart{
			llms.ToolCallResponse{ToolCallID: r.ID, Name: r.Tool, Content: r.content()},
		}})
		for _, image := range r.Images {
			after.Parts = append(after.Parts, llms.TextPart("A picture from the call "+r.ID+":"), llms.BinaryPart(image.MIME, image.Data))
		}
	}
	if len(x.remarks) > 0 {
		after.Parts = append(after.Parts, llms.TextPart(strings.Join(x.remarks, "\n")))
	}
	if len(after.Parts) > 0 {
		messages = append(messages, after)
	}
	return messages
}

func (r Result) content() string {
	text := cmp.Or(r.Text, "(no output)")
	if r.Failed {
		text = ErrorPrefix + text
	}
	for _, note := range r.Notes {
		text += "\n\n" + note.Text
	}
	return text
}

func (h *history) digest() string {
	if len(h.dropped) == 0 {
		return ""
	}
	list := "\n\n# Your earlier turns\n\nThey were dropped to fit your context. What they changed in the files is still there. The latest calls were:\n\n" +
		strings.Join(h.dropped[max(0, len(h.dropped)-maxListed):], "\n")
	return strings.Join(append([]string{list}, h.notes...), "\n\n")
}

// compact about halves the history, and reports whether it became smaller. It
// drops the oldest exchanges, and clips the last if that alone is too large.
// Reasoning goes too, since a provider may tie it to all that came before.
func (h *history) compact() bool {
	if len(h.exchanges) == 0 {
		return false
	}
	before, kept := size(h.messages(Options{})), 0
	h.dropReasoning()
	for _, x := range h.exchanges {
		kept += size(x.messages(""))
	}
	target := kept / 2
	for ; len(h.exchanges) > 1 && kept > target; h.exchanges = h.exchanges[1:] {
		x := h.exchanges[0]
		kept -= size(x.messages(""))
		for i, call := range x.reply.Calls() {
			line := "- " + call.brief()
			if x.results[i].Failed {
				line += " (failed)"
			}
			h.dropped = append(h.dropped, line)
			for _, note := range x.results[i].Notes {
				h.notes = append(h.notes, note.Text)
			}
		}
	}
	if kept > target {
		h.exchanges[0].clip(target)
	}
	return size(h.messages(Options{})) < before
}

func (h *history) dropReasoning() {
	for i := range h.exchanges {
		reply := &h.exchanges[i].reply
		reply.Parts = slices.DeleteFunc(reply.Parts, func(p Part) bool { return p.Reasoning != nil })
	}
}

// clip cuts the exchange's long pieces to a share each of limit.
func (x *exchange) clip(limit int) {
	const notice = "\n[cut to fit your context]"
	share := max(minClipped, limit/(len(x.results)+1))
	for i := range x.results {
		r := &x.results[i]
		if len(r.Text) > share+len(notice) || len(r.Images) > 0 {
			r.Text, r.Images = plain.Clip(r.Text, share)+notice, nil
		}
	}
	for i := range x.reply.Parts {
		p := &x.reply.Parts[i]
		p.Text = plain.Clip(p.Text, share)
		if p.Call != nil && len(p.Call.Arguments) > share {
			p.Call.Arguments = "{}"
		}
	}
}

// pictureBytes is the text that costs about as many tokens as a picture.
const pictureBytes = 6 << 10

// size returns the bytes of text in the messages.
func size(messages []llms.MessageContent) (n int) {
	for _, m := range messages {
		for _, part := range m.Parts {
			if cached, ok := part.(llms.CachedContent); ok {
				part = cached.ContentPart
			}
			switch p := part.(type) {
			case llms.TextContent:
				n += len(p.Text)
			case llms.ToolCall:
				n += len(p.ID) + len(p.FunctionCall.Name) + len(p.FunctionCall.Arguments)
			case llms.ToolCallResponse:
				n += len(p.ToolCallID) + len(p.Content)
			case llms.BinaryContent:
				n += pictureBytes
			}
		}
	}
	return n
}
