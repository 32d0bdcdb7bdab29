package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// tuneCollector fits garbage collection to a run, unless the user has set GOGC. Nearly all that a server
// allocates as it starts stays, so the first collection comes late. One case then ends within a second,
// in little memory. A longer run trades a fixed amount of memory for time.
func tuneCollector() {
	runtime.MemProfileRate = 0 // Nothing reads the profile.
	if os.Getenv("GOGC") != "" {
		return
	}
	allowGrowth(atStart)
	// Word of a collection can come late, and until then the percentage is far too high.
	own := debug.SetMemoryLimit(-1)
	debug.SetMemoryLimit(min(own, 2*atStart))
	afterCollection(func() {
		debug.SetMemoryLimit(own)
		debug.SetGCPercent(leastPercent)
		time.AfterFunc(time.Second, keepHeadroom)
	})
}

const (
	atStart      = 48 << 20
	headroom     = 200 << 20
	leastPercent = 70
)

func keepHeadroom() {
	allowGrowth(headroom)
	afterCollection(keepHeadroom)
}

// allowGrowth puts the next collection about so many bytes after the last, or later for a large heap.
func allowGrowth(bytes uint64) {
	const leastHeap = 4 << 20 // The runtime's own, at 100 percent.
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(max(leastPercent, int(100*bytes/max(leastHeap, live[0].Value.Uint64())))) //nolint:gosec // At most 5,000.
}

func afterCollection(do func()) {
	runtime.AddCleanup(new(*int), func(struct{}) { do() }, struct{}{})
}
