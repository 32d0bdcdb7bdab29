package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"time"
)

// tuneCollector fits garbage collection to a run, unless the user has set GOGC. Nearly all that a server
// allocates as it starts stays, so the first collection comes late. One case then ends within a second,
// in little memory. A longer run trades memory for time.
func tuneCollector() {
	const (
		untilFirst = 1200 // 48 MiB, since the least goal is 4 MiB at 100
		shortRun   = 80
		longRun    = 300
	)
	if os.Getenv("GOGC") != "" {
		return
	}
	debug.SetGCPercent(untilFirst)
	runtime.AddCleanup(new(*int), func(struct{}) {
		debug.SetGCPercent(shortRun)
		time.AfterFunc(time.Second, func() { debug.SetGCPercent(longRun) })
	}, struct{}{})
}
