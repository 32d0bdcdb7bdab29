package engine

import (
	"runtime"

	"golang.org/x/sync/errgroup"
)

// Each calls work for 0 to count-1, on all cores, and returns when all calls have. It is for work that needs no server.
func Each(count int, work func(i int)) { each(runtime.GOMAXPROCS(0), count, work) }

// Each calls work for 0 to count-1, with as many calls at once as cases may run, and returns when all calls have.
func (e *Engine) Each(count int, work func(i int)) {
	e.announceCases(min(count, e.options.Parallel))
	each(e.options.Parallel, count, work)
}

// each calls work for 0 to count-1, with at most limit calls at once.
func each(limit, count int, work func(i int)) {
	var group errgroup.Group
	group.SetLimit(limit)
	for i := range count {
		group.Go(func() error {
			work(i)
			return nil
		})
	}
	_ = group.Wait() // No work fails.
}

// announceCases tells Options.OnCases that so many cases are about to run at once.
func (e *Engine) announceCases(count int) {
	if e.options.OnCases != nil {
		e.options.OnCases(count)
	}
}
