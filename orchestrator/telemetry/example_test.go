package telemetry_test

import (
	"context"
	"fmt"
	"log"

	"go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	"github.com/lockflight/lockflight/agent"
	"github.com/lockflight/lockflight/agent/workspace/sandbox"
	"github.com/lockflight/lockflight/handoff"
	"github.com/lockflight/lockflight/internal/example"
	"github.com/lockflight/lockflight/orchestrator"
	"github.com/lockflight/lockflight/orchestrator/telemetry"
)

func ExampleObserver() {
	dir, state, remove := example.Repo(nil)
	defer remove()
	spans := tracetest.NewSpanRecorder() // package otlp gives a provider that exports them
	opts := &orchestrator.Options{Home: state, Sandbox: sandbox.None()}
	opts.AddObserver(telemetry.Observer(trace.NewTracerProvider(trace.WithSpanProcessor(spans))))
	ctx := context.Background()
	engine, err := orchestrator.Open(ctx, dir, opts)
	if err != nil {
		log.Fatal(err)
	}
	defer engine.Close() //nolint:errcheck // every step is already on disk

	type text = handoff.Text
	writer := agent.Func("writer", func(context.Context, agent.Task[text]) (text, error) { return text{Text: "Boats, faster."}, nil })
	flow := agent.Func("slogan", func(ctx context.Context, t agent.Task[text]) (text, error) { return agent.Call(ctx, writer, t) })
	if _, err := orchestrator.Drive(ctx, engine, flow, text{}, nil); err != nil {
		log.Fatal(err)
	}
	for _, span := range spans.Started() {
		fmt.Println(span.Name())
	}
	// Output:
	// invoke_workflow slogan
	// stage writer
	// invoke_agent writer
}
