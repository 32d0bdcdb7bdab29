package supervisor

import (
	"encoding/json"
	"io"
	"maps"
	"math"
	"slices"
	"sync/atomic"

	"github.com/classcheck/classcheck/internal/model"
)

// A message is one line of JSON from the worker to the supervisor.
type message struct {
	// Lease is the number of the engine's lease that the message is about.
	Lease int
	// Working names the object and the patch that the lease is working on. It is empty if the lease is idle.
	Working model.Problem
	// Finished is set in the last message of a worker that exits of its own accord.
	Finished bool
	// Cases, unless it is 0, is the number of cases that may now run at once.
	Cases int
	// Memo, unless it is empty, is for the next worker.
	Memo string
}

// A workerState is what the supervisor knows of the worker. One goroutine reads the messages, and
// another measures the memory. They share only the atomic fields.
type workerState struct {
	cases         atomic.Int32
	residentBytes atomic.Int64

	byLease  map[int]work
	finished bool
	memo     string
}

// work is what one lease is working on.
type work struct {
	model.Problem
	// residentAtStart is the worker's memory when this work began.
	residentAtStart int64
}

// readMessages reads until the worker closes the pipe or dies.
func (s *workerState) readMessages(messages io.Reader) {
	s.byLease = map[int]work{}
	decoder := json.NewDecoder(messages)
	for {
		var m message
		if err := decoder.Decode(&m); err != nil {
			return
		}

		switch {
		case m.Finished:
			s.finished = true
		case m.Cases > 0:
			s.cases.Store(int32(m.Cases)) //nolint:gosec // It counts goroutines.
		case m.Memo != "":
			s.memo = m.Memo
		case m.Working.String() == "":
			delete(s.byLease, m.Lease)
		default:
			s.byLease[m.Lease] = work{Problem: m.Working, residentAtStart: s.residentBytes.Load()}
		}
	}
}

// memoryLimit returns the limit that holds for the worker now.
func (s *workerState) memoryLimit() int64 { return memoryLimit(int(s.cases.Load())) }

// working returns what the leases were last working on.
func (s *workerState) working() []model.Problem {
	return s.workingSince(math.MaxInt64)
}

// workingSince returns the work that was already running while the worker's resident memory was at most bytes.
func (s *workerState) workingSince(bytes int64) []model.Problem {
	var problems []model.Problem
	for _, lease := range slices.Sorted(maps.Keys(s.byLease)) {
		if current := s.byLease[lease]; current.residentAtStart <= bytes {
			problems = append(problems, current.Problem)
		}
	}
	return problems
}
