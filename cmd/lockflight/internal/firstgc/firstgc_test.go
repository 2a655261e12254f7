package firstgc

import (
	"runtime"
	"runtime/metrics"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func setting() int {
	sample := []metrics.Sample{{Name: "/gc/gogc:percent"}}
	metrics.Read(sample)
	return int(sample[0].Value.Uint64())
}

func TestOnlyTheFirstCollectionIsPutOff(t *testing.T) {
	collect := func() {
		runtime.GC()
		require.Eventually(t, func() bool { return setting() != percent }, time.Minute, time.Millisecond)
	}
	collect() // init has put one off
	usual := setting()

	t.Setenv("GOGC", "50")
	putOff()
	assert.Equal(t, usual, setting())

	t.Setenv("GOGC", "")
	putOff()
	assert.Equal(t, percent, setting())
	collect()
	assert.Equal(t, usual, setting())
}
