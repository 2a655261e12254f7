// Package firstgc puts off the program's first garbage collection, so that a short
// command has none. From then on the collector runs as usual. GOGC overrides it.
//
// It imports little, so that it is initialised before the packages that allocate most.
package firstgc

import (
	"os"
	"runtime"
	"runtime/debug"
)

// percent lets the heap grow to 32 MB, where the default of 100 lets it grow to 4.
const percent = 800

func init() { putOff() }

func putOff() {
	if os.Getenv("GOGC") != "" {
		return
	}
	usual := debug.SetGCPercent(percent)
	// The first collection finds this garbage. A smaller value could share its block with a live one.
	runtime.AddCleanup(new([64]byte), func(usual int) { debug.SetGCPercent(usual) }, usual)
}
