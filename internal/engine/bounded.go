package engine

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync/atomic"

	"github.com/classcheck/classcheck/internal/model"
)

// Bounded does work that needs no server but may not end, such as running a class's template.
// It abandons the work at the engine's time-out or when parent ends, as a lease does with a step.
//
// start says where the work is, and its Message says what the work is. The work calls moveTo when that
// changes. The last place is named at the time-out, in a *model.Incomplete, and Options.Watch hears of each.
func Bounded[T any](parent context.Context, e *Engine, start model.Problem, work func(ctx context.Context, moveTo func(model.Problem)) T) (T, error) {
	var none T
	if parent.Err() != nil {
		return none, context.Cause(parent)
	}
	ctx, cancel := context.WithTimeout(parent, e.options.Timeout)
	defer cancel()

	number := int(e.leaseCount.Add(1))
	var current atomic.Pointer[model.Problem]
	moveTo := func(place model.Problem) {
		if ctx.Err() == nil {
			current.Store(&place)
			e.tellWatcher(number, place)
		}
	}
	current.Store(&start)
	e.tellWatcher(number, start)

	done := make(chan T, 1)
	panicked := make(chan string, 1)
	go func() {
		defer e.tellWatcher(number, model.Problem{})
		defer func() {
			if cause := recover(); cause != nil {
				panicked <- fmt.Sprintf("%v\n\n%s", cause, debug.Stack())
			}
		}()
		done <- work(ctx, moveTo)
	}()

	select {
	case result := <-done:
		// Work that has seen its context end may have skipped something.
		if ctx.Err() == nil {
			return result, nil
		}
	case report := <-panicked:
		panic(report) // It goes on in the caller's goroutine, where a web server can recover from it.
	case <-ctx.Done():
	}

	if parent.Err() != nil {
		return none, context.Cause(parent)
	}
	e.hasUnboundedWork.Store(true)
	place := *current.Load()
	place.Message += fmt.Sprintf(" was not finished at the time-out of %s", e.options.Timeout)
	return none, model.Lack(place)
}

// tellWatcher passes on to Options.Watch what a lease, or a call of Bounded, is working on.
func (e *Engine) tellWatcher(number int, working model.Problem) {
	if watch := e.options.Watch; watch != nil {
		watch(number, working)
	}
}
