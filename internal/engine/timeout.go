package engine

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

type caseNameKey struct{}

// Named gives a case a name, which comes before the Cluster's in messages about work that did not end.
func Named(ctx context.Context, name string) context.Context {
	return context.WithValue(ctx, caseNameKey{}, name)
}

// runWithTimeout does one step's work on subject, and abandons it at the time-out or when parent ends.
//
// The work has a goroutine of its own, which may be left running: Cluster API runs a
// patch's template without a context, so nothing can stop one that does not end.
func (l *Lease) runWithTimeout(parent context.Context, subject *manifest.Object, work func(context.Context) Step) Step {
	if l.unusable != nil {
		return Step{Err: l.unusable}
	}
	ctx, cancel := context.WithTimeout(parent, l.engine.options.Timeout)
	defer cancel()

	// Keep track of where the work is, to have something to blame if it does not end.
	session := l.server.session
	var current atomic.Pointer[model.Problem]
	session.OnPatch = func(patch string) {
		place := l.describeWork(parent, subject, patch)
		current.Store(&place)
		l.engine.tellWatcher(l.number, place)
	}
	session.OnPatch("")

	done := make(chan Step, 1)
	go func() {
		earlierNotices := len(session.Notices)
		step := work(ctx)
		step.Class = session.Stored
		step.Notices = slices.Clone(session.Notices[earlierNotices:])

		// The watcher hears of the end only now, because abandoned work can still exhaust the memory.
		l.engine.tellWatcher(l.number, model.Problem{})
		done <- step
	}()

	select {
	case step := <-done:
		if err := l.managerFault(); err != nil {
			l.unusable = err
			return Step{Err: err}
		}
		// An error after the context has ended may only follow from that.
		if step.Err == nil || ctx.Err() == nil {
			return step
		}
	case <-ctx.Done():
	}

	l.unusable = fmt.Errorf("not run, because the work on %s was abandoned", subject.Title())
	if parent.Err() != nil {
		return Step{Err: fmt.Errorf("%s: %w", subject.Title(), context.Cause(parent))}
	}
	l.engine.timeouts.Add(1)
	return Step{Err: l.timeoutError(*current.Load())}
}

// managerFault returns an error if a provider's manager has failed. Then neither a pass nor a refusal is a verdict.
func (l *Lease) managerFault() error {
	if l.server.fault == nil {
		return nil
	}
	return l.server.fault()
}

// describeWork returns a problem without a message that says where the work is: at a patch, or, if patch is empty, at subject.
func (l *Lease) describeWork(ctx context.Context, subject *manifest.Object, patch string) model.Problem {
	place := model.Problem{Position: subject.Position(), Stage: model.StageReconcile, Object: subject.Title(), Patch: patch}
	if name, isNamed := ctx.Value(caseNameKey{}).(string); isNamed {
		place.Object = name + ": " + place.Object
	}
	if patch != "" {
		class := l.server.session.Class
		path, _ := fieldpath.Keys("spec", "patches").Find(class.Object.Object, "name", patch)
		place.Position = class.Locate(path)
	}
	return place
}

// timeoutError explains why the work at a place did not end. Only a patch that runs on and on is the input's fault.
func (l *Lease) timeoutError(place model.Problem) error {
	timeout := l.engine.options.Timeout
	place.Reason = model.ReasonTimeout
	switch awaited := l.server.session.Awaited(); {
	case awaited != "":
		place.Message = fmt.Sprintf("at the time-out of %s, still waiting for %s", timeout, awaited)
		return model.Lack(place)
	case place.Patch != "":
		place.Message = fmt.Sprintf("still running at the time-out of %s; look for a loop in its templates that does not end", timeout)
		return model.Reject(place)
	default:
		place.Message = fmt.Sprintf("not finished at the time-out of %s", timeout)
		return model.Lack(place)
	}
}

// HasRunaway reports whether any work was abandoned at the time-out, in a step or in Bounded.
func (e *Engine) HasRunaway() bool { return e.Timeouts() > 0 || e.hasUnboundedWork.Load() }

// Timeouts counts the steps so far that were abandoned at the time-out. Each may keep a core busy for good.
func (e *Engine) Timeouts() int { return int(e.timeouts.Load()) }
