package engine

import (
	"context"
	"sync"

	"github.com/classcheck/classcheck/internal/input"
)

// The functions in this file spread the Clusters of one class over several servers, so that all cores have work.

// minClustersPerServer is the number of Clusters from which a further server saves more time than its start takes.
const minClustersPerServer = 4

// serversFor returns the number of servers for a class's Clusters. It is 1 if one Cluster could make a difference to another.
func (e *Engine) serversFor(class *input.Class, clusters []*input.Cluster) int {
	servers := min(cap(e.slots), len(clusters)/minClustersPerServer)
	if servers < 2 || class == nil || e.options.NoShortcuts || e.Management != nil {
		return 1
	}

	// A provider's webhook in this process may look at any object, and a skipped patch is assumed to define what earlier Clusters set.
	seeEachOther := len(e.options.Providers) > 0 || len(class.Others) > 0 || class.SkipsVariables()
	if seeEachOther || input.ShareNames(clusters) {
		return 1
	}
	return servers
}

// A fleet hands out Clusters to servers, in their order, and collects the steps.
type fleet struct {
	clusters []*input.Cluster

	mu sync.Mutex
	// steps has a place for each Cluster that was handed out.
	steps []Step
	// end is the number of Clusters that count. Once work is abandoned, none after it does, as on one server.
	end         int
	isAbandoned bool
}

// runFleet is runClass on several servers.
func (e *Engine) runFleet(ctx context.Context, class *input.Class, clusters []*input.Cluster, servers int) (run Run, isAbandoned bool) {
	f := &fleet{clusters: clusters, end: len(clusters)}

	// Each further server gets a goroutine. Other cases may be using all servers, so a goroutine
	// may have to wait for one. That wait is cancelled once the first server has no Cluster left.
	waiting, stopWaiting := context.WithCancel(ctx)
	var further sync.WaitGroup
	for range servers - 1 {
		further.Go(func() {
			lease, err := e.Lease(waiting, class)
			if err != nil {
				return // The first server meets the same error, or does the work.
			}
			defer lease.Close()
			if lease.Install(ctx, class).isJudged() {
				f.createOn(ctx, lease)
			}
		})
	}

	run, first := e.Open(ctx, class, nil)
	isInstalled := first != nil && run.Install.isJudged()
	if isInstalled {
		f.createOn(ctx, first)
	}
	if first != nil {
		isAbandoned = first.Abandoned()
		first.Close()
	}
	stopWaiting()
	further.Wait()

	if isInstalled {
		run.Clusters = f.steps[:min(f.end, len(f.steps))]
	}
	return run, isAbandoned || f.isAbandoned
}

// createOn creates Clusters on a server until none is left.
func (f *fleet) createOn(ctx context.Context, lease *Lease) {
	for !lease.Abandoned() {
		i, found := f.next()
		if !found {
			return
		}
		step := lease.Create(ctx, f.clusters[i])
		f.finish(i, step, lease.Abandoned())
	}
}

// next hands out the index of a Cluster.
func (f *fleet) next() (i int, found bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.steps) >= f.end {
		return 0, false
	}
	f.steps = append(f.steps, Step{})
	return len(f.steps) - 1, true
}

// finish records the step of a Cluster.
func (f *fleet) finish(i int, step Step, isAbandoned bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.steps[i] = step
	if isAbandoned {
		f.end = min(f.end, i+1)
		f.isAbandoned = true
	}
}
