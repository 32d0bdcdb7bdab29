package engine

import (
	"sync"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/classcheck/classcheck/internal/engine/driver/drivertest"
)

func TestParallelBoundsTheServers(t *testing.T) {
	g := NewWithT(t)
	var mu sync.Mutex
	most := 0
	e, spy := newSpiedEngine(t, Options{Parallel: 1, OnCases: func(count int) {
		mu.Lock()
		defer mu.Unlock()
		most = max(most, count)
	}})
	loaded := drivertest.Load(t, drivertest.Class(), drivertest.Cluster())

	errs := make([]error, 3)
	e.Each(len(errs), func(i int) { errs[i] = e.Run(t.Context(), loaded.Clusters).Err() })

	g.Expect(errs).To(HaveEach(Succeed()))
	g.Expect(spy.Take().Starts).To(Equal(1))
	g.Expect(most).To(Equal(1))
}

func TestAFleetEndsAtTheFirstClusterThatIsAbandoned(t *testing.T) {
	g := NewWithT(t)
	f := &fleet{end: 5}
	for range 3 {
		f.next()
	}

	f.finish(1, Step{}, true)
	f.finish(2, Step{}, true)

	_, found := f.next()
	g.Expect(found).To(BeFalse())
	g.Expect(f.end).To(Equal(2))
}
