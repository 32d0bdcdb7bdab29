package cli

import (
	"os"
	"runtime/debug"
	"time"
)

// longRunGCPercent is the GOGC of a run that has lasted a second. It makes a suite a tenth faster, for a quarter more memory.
const longRunGCPercent = 170

// tuneCollector has a long run collect garbage less often, unless the user has set GOGC. A single case ends before that, in little memory.
func tuneCollector() {
	if os.Getenv("GOGC") == "" {
		time.AfterFunc(time.Second, func() { debug.SetGCPercent(longRunGCPercent) })
	}
}
