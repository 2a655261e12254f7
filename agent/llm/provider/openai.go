package provider

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/param"
	"github.com/openai/openai-go/v3/responses"
	"github.com/tmc/langchaingo/llms"

	"github.com/lockflight/lockflight/agent"
	"github.com/lockflight/lockflight/agent/llm"
)

var openAIHost = "api.openai.com"

// compatibleServer reports whether OPENAI_BASE_URL names a server other than OpenAI's.
func compatibleServer() bool {
	base, err := addressFrom("OPENAI_BASE_URL", "https://"+openAIHost)
	return err != nil || base.Host != openAIHost
}

func openOpenAI(name string) (generator, error) {
	const variable = "OPENAI_API_KEY"
	key, keyErr := keyFrom(variable)
	if compatibleServer() && getenv(variable) == "" {
		keyErr = nil // a local server needs none
	}
	base, baseErr := addressFrom("OPENAI_BASE_URL", "https://"+openAIHost)
	if err := cmp.Or(keyErr, baseErr); err != nil {
		return nil, err
	}
	w := wire{header: bearer(key), key: key, variable: variable}
	if compatibleServer() {
		return chat{wire: w, base: base, model: name}.generate, nil
	}
	for header, variable := range map[string]string{"OpenAI-Organization": "OPENAI_ORG_ID", "OpenAI-Project": "OPENAI_PROJECT_ID"} {
		if value := getenv(variable); value != "" {
			w.header.Set(header, value)
		}
	}
	return newResponder(w, under(base, "/v1"), name).generate, nil
}

// openAzure uses Azure's v1 API, which takes a deployment as the model and
// needs no version.
func openAzure(deployment string) (generator, error) {
	key, keyErr := keyFrom("AZURE_OPENAI_API_KEY")
	base, baseErr := addressFrom("AZURE_OPENAI_ENDPOINT", "")
	if err := cmp.Or(keyErr, baseErr); err != nil {
		return nil, err
	}
	// The portal also shows the address of a single operation.
	base.Path, _, _ = strings.Cut(base.Path+"/", "/openai/")
	base.Path, base.RawQuery = strings.TrimRight(base.Path, "/"), ""
	w := wire{header: http.Header{"Api-Key": {key}}, key: key, variable: "AZURE_OPENAI_API_KEY"}
	return newResponder(w, under(base, "/openai/v1"), deployment).generate, nil
}

// A responder is a model on the Responses API. The provider stores nothing:
// each request carries the earlier output, with its reasoning encrypted.
type responder struct {
	service responses.ResponseService
	model   string
	// A deployment's name does not say what its model accepts, so each of these
	// is sent until the model refuses it.
	noBreakpoint, noReasoning atomic.Bool
}

func newResponder(w wire, base *url.URL, model string) *responder {
	return &responder{model: model, service: responses.NewResponseService(
		option.WithBaseURL(base.String()+"/"), option.WithHTTPClient(w), option.WithMaxRetries(0),
	)}
}

func (r *responder) generate(ctx context.Context, messages []llms.MessageContent, opts llms.CallOptions) (*llms.ContentChoice, error) {
	for {
		breakpoint, reasoning := !r.noBreakpoint.Load(), !r.noReasoning.Load()
		request, err := r.request(messages, opts.Tools, breakpoint)
		if err != nil {
			return nil, err
		}
		if reasoning {
			request.Include = []responses.ResponseIncludable{responses.ResponseIncludableReasoningEncryptedContent}
		}
		reply, err := r.service.New(ctx, request)
		switch {
		case err == nil:
			return responsesChoice(reply)
		case breakpoint && refuses(err, "breakpoint"):
			r.noBreakpoint.Store(true)
		case reasoning && refuses(err, "encrypted content is not supported"):
			r.noReasoning.Store(true)
		default:
			return nil, err
		}
	}
}

func refuses(err error, words string) bool {
	status, ok := errors.AsType[*llm.StatusError](err)
	return ok && status.Status == http.StatusBadRequest && strings.Contains(strings.ToLower(status.Message), words)
}

func (r *responder) request(messages []llms.MessageContent, tools []llms.Tool, breakpoints bool) (responses.ResponseNewParams, error) {
	request := responses.ResponseNewParams{Model: r.model, Store: param.NewOpt(false)}
	for _, t := range tools {
		schema, err := json.Marshal(t.Function.Parameters)
		if err != nil {
			return request, err
		}
		// Strict schemas cannot have optional fields.
		function := &responses.FunctionToolParam{Name: t.Function.Name, Description: param.NewOpt(t.Function.Description), Strict: param.NewOpt(false)}
		function.SetExtraFields(object{"parameters": json.RawMessage(schema)}) // a map would lose the order of the fields
		request.Tools = append(request.Tools, responses.ToolUnionParam{OfFunction: function})
	}
	prefix := sha256.New()
	for _, message := range messages {
		items, err := inputItems(message, breakpoints)
		if err != nil {
			return request, err
		}
		request.Input.OfInputItemList = append(request.Input.OfInputItemList, items...)
		for _, part := range message.Parts {
			// Requests with one key are routed to one cache.
			if shared, ok := uncached(part); ok {
				prefix.Write(fmt.Append(nil, shared))
				request.PromptCacheKey = param.NewOpt(fmt.Sprintf("%.16x", prefix.Sum(nil)))
			}
		}
	}
	return request, nil
}

func inputItems(message llms.MessageContent, breakpoints bool) (items responses.ResponseInputParam, _ error) {
	var content responses.ResponseInputMessageContentListParam
	for _, part := range message.Parts {
		part, breakpoint := uncached(part)
		switch p := part.(type) {
		case llms.RedactedThinkingContent:
			var output []json.RawMessage
			if json.Unmarshal([]byte(p.Data), &output) != nil {
				continue // another API left it
			}
			items = nil
			for _, item := range output {
				items = append(items, param.Override[responses.ResponseInputItemUnionParam](item))
			}
			return items, nil
		case llms.TextContent:
			if message.Role == llms.ChatMessageTypeAI {
				items = append(items, responses.ResponseInputItemParamOfMessage(p.Text, responses.EasyInputMessageRoleAssistant))
				continue
			}
			text := &responses.ResponseInputTextParam{Text: p.Text}
			if breakpoint && breakpoints {
				text.PromptCacheBreakpoint.Mode = "explicit"
			}
			content = append(content, responses.ResponseInputContentUnionParam{OfInputText: text})
		case llms.BinaryContent:
			image := &responses.ResponseInputImageParam{ImageURL: param.NewOpt(p.String()), Detail: responses.ResponseInputImageDetailAuto}
			content = append(content, responses.ResponseInputContentUnionParam{OfInputImage: image})
		case llms.ToolCall:
			items = append(items, responses.ResponseInputItemParamOfFunctionCall(p.FunctionCall.Arguments, p.ID, p.FunctionCall.Name))
		case llms.ToolCallResponse:
			output := &responses.ResponseInputItemFunctionCallOutputParam{CallID: param.NewOpt(p.ToolCallID)}
			output.Output.OfString = param.NewOpt(p.Content)
			items = append(items, responses.ResponseInputItemUnionParam{OfFunctionCallOutput: output})
		default:
			return nil, unsupported(part)
		}
	}
	if len(content) == 0 {
		return items, nil
	}
	role := responses.EasyInputMessageRoleUser
	if message.Role == llms.ChatMessageTypeSystem {
		role = responses.EasyInputMessageRoleDeveloper
	}
	return append(items, responses.ResponseInputItemParamOfMessage(content, role)), nil
}

func responsesChoice(reply *responses.Response) (*llms.ContentChoice, error) {
	if !reply.JSON.Output.Valid() {
		return nil, fmt.Errorf("the reply is not one of the Responses API; %w", errWrongAPI)
	}
	u := reply.Usage
	choice := newChoice(reply.IncompleteDetails.Reason, agent.Usage{
		Input: u.InputTokens, Cached: u.InputTokensDetails.CachedTokens, CacheWrite: u.InputTokensDetails.CacheWriteTokens, Output: u.OutputTokens,
	})
	for _, item := range reply.Output {
		switch item.Type {
		case "function_call":
			call := item.AsFunctionCall()
			choice.Parts = append(choice.Parts, toolCall(call.CallID, call.Name, call.Arguments))
		case "message":
			for _, content := range item.AsMessage().Content {
				if content.Type == "refusal" {
					choice.StopReason = "refusal"
				}
				choice.Parts = append(choice.Parts, llms.TextPart(content.Text+content.Refusal))
			}
		}
	}
	if choice.StopReason == "" { // output that was cut off cannot be sent back as it is
		choice.Parts = append(choice.Parts, llms.RedactedThinkingContent{Data: reply.JSON.Output.Raw()})
	}
	return choice, nil
}
