package cli

import (
	"os"
	"runtime/debug"
	"time"
)

const (
	// longRun is the time after which a run counts as long. A single case ends before that, even on a busy machine.
	longRun = 2 * time.Second
	// longRunGCPercent is the GOGC of a long run. It makes a suite a tenth faster, for a quarter more memory.
	longRunGCPercent = 170
)

// tuneCollector has a long run collect garbage less often, unless the user has set GOGC.
func tuneCollector() {
	if os.Getenv("GOGC") == "" {
		time.AfterFunc(longRun, func() { debug.SetGCPercent(longRunGCPercent) })
	}
}
