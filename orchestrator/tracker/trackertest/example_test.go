package trackertest_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/lockflight/lockflight/orchestrator/tracker/trackertest"
)

// A test takes the service down for a while.
func ExampleTap_Intercept() {
	var tap trackertest.Tap
	status := func() int {
		reply := httptest.NewRecorder()
		tap.Serve(reply, httptest.NewRequest(http.MethodGet, "/", nil), http.NotFoundHandler())
		return reply.Code
	}
	tap.Intercept(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) { w.WriteHeader(http.StatusBadGateway) })
	fmt.Println(status())
	tap.Intercept(nil)
	fmt.Println(status(), tap.Requests())
	// Output:
	// 502
	// 404 2
}

// A driver of one's own gives Run a function like [trackertest.Local].
func ExampleRun() {
	_ = func(t *testing.T) { // the body of a test
		trackertest.Run(t, func(t *testing.T) trackertest.World { return trackertest.Local(t) })
	}
}
