package supervisor

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/classcheck/classcheck/internal/model"
)

// The two ways in which a template can kill the worker, as the user is told them.
const (
	stackOverflow = "the stack overflowed; look for a dict that contains itself"
	outOfMemory   = "ran out of memory, of which classcheck allows itself less than 2 GiB"
)

// errKilled is the error for a SIGKILL that the supervisor did not send. It says nothing about the input.
var errKilled = errors.New("classcheck's worker process was killed from outside, by another program or by a system that is short of memory")

// explainCrash returns the error for a worker that exited without finishing. It is given what the
// worker was working on, and what it wrote to its standard error.
//
// The error is a rejection if the input is to blame. A crash that no template can cause is
// a bug in classcheck, so the error then holds the runtime's whole report.
func explainCrash(working []model.Problem, stderr string) error {
	var cause string
	switch {
	case strings.Contains(stderr, "stack overflow"):
		cause = stackOverflow
	case strings.Contains(stderr, "out of memory"), strings.Contains(stderr, "cannot allocate memory"):
		cause = outOfMemory
	default:
		return fmt.Errorf("classcheck crashed; please report this:\n%s", stderr)
	}

	if len(working) == 0 {
		return model.Lack(model.Problem{Message: cause})
	}
	return model.Reject(suspects(working, cause)...)
}

// explainMemoryLimit returns the error for a worker that the supervisor killed at its memory limit.
// It is a rejection only if a patch was running while the last quarter filled up. A patch that
// began later was merely there, and nothing then shows that the input is at fault.
func explainMemoryLimit(worker *workerState) error {
	limit := worker.memoryLimit()
	cause := outOfMemory
	if limit > baseMemoryLimit {
		cause = fmt.Sprintf("ran out of memory, of which classcheck allows itself %d MiB for %d cases at once", limit>>20, worker.cases.Load())
	}

	problems := suspects(worker.workingSince(limit/4*3), cause)
	switch {
	case len(problems) == 0:
		return model.Lack(model.Problem{Message: cause, Hint: "; give it fewer Clusters at a time"})
	case slices.ContainsFunc(problems, isInPatch):
		return model.Reject(problems...)
	default:
		return model.Lack(problems...)
	}
}

// suspects returns the work that may have killed the worker, with the cause as its message.
// Templates run in patches, so if any work was in a patch, the other work is left out.
func suspects(working []model.Problem, cause string) []model.Problem {
	anyInPatch := slices.ContainsFunc(working, isInPatch)

	var problems []model.Problem
	for _, problem := range working {
		if isInPatch(problem) || !anyInPatch {
			problem.Message = cause
			problems = append(problems, problem)
		}
	}
	return problems
}

// isInPatch reports whether a piece of work is the run of a patch.
func isInPatch(working model.Problem) bool {
	return working.Patch != ""
}
