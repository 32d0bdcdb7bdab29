package engine

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"

	"github.com/classcheck/classcheck/internal/engine/backend"
	"github.com/classcheck/classcheck/internal/engine/driver"
	"github.com/classcheck/classcheck/internal/engine/driver/drivertest"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/model"
)

// stuckServers is a serverSource without servers. Each installation calls begin, and then hangs until its context ends.
type stuckServers struct {
	driver.Driver
	begin    func(context.Context, *driver.Session)
	released []bool
}

func (s *stuckServers) acquire(context.Context, *input.Class) (*acquiredServer, error) {
	release := func(isAbandoned bool) { s.released = append(s.released, isAbandoned) }
	return &acquiredServer{session: driver.NewSession(s, nil), release: release}, nil
}

func (*stuckServers) isExclusive() bool { return true }
func (*stuckServers) stop() error       { return nil }
func (*stuckServers) BeginCall() func() { return func() {} }

func (s *stuckServers) InstallClass(ctx context.Context, session *driver.Session, class *input.Class) error {
	session.Class = class
	s.begin(ctx, session)
	<-ctx.Done()
	return ctx.Err()
}

func TestNewRefusesOptionsThatContradictEachOther(t *testing.T) {
	for want, options := range map[string]Options{
		"must be positive, not -1s":     {Timeout: -time.Second},
		"Providers must be empty":       {Backend: backend.Existing, Providers: []driver.Provider{{}}},
		"only for the backend existing": {Existing: backend.ExistingOptions{InstallCRDs: true}},
		`unknown backend "nope"`:        {Backend: "nope"},
	} {
		_, err := New(options)
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(want)))
	}
}

func TestTimeoutBlamesTheInputOnlyForAPatchThatRunsOn(t *testing.T) {
	class := drivertest.Load(t, drivertest.Class()).Classes[0]

	for name, c := range map[string]struct {
		begin    func(context.Context, *driver.Session)
		wantType error
		want     string
	}{
		"in a patch": {
			func(_ context.Context, s *driver.Session) { s.OnPatch("size") },
			&model.Rejection{}, `patch "size": still running at the time-out of 1m0s`,
		},
		"in a patch that waits for an extension": {
			func(ctx context.Context, s *driver.Session) {
				s.OnPatch("size")
				s.Await(ctx, "an answer")
			},
			&model.Incomplete{}, "still waiting for an answer",
		},
		"elsewhere": {func(context.Context, *driver.Session) {}, &model.Incomplete{}, "not finished at the time-out"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				g := NewWithT(t)
				servers := &stuckServers{begin: c.begin}
				lease, err := newEngine(Options{Timeout: time.Minute}, servers).Lease(t.Context(), class)
				g.Expect(err).NotTo(HaveOccurred())

				err = lease.Install(Named(t.Context(), "my case"), class).Err
				g.Expect(err).To(BeAssignableToTypeOf(c.wantType))
				g.Expect(err).To(MatchError(And(ContainSubstring("my case: "), ContainSubstring(c.want))))
				g.Expect(lease.Install(t.Context(), class).Err).To(MatchError(ContainSubstring("was abandoned")))

				lease.Close()
				lease.Close()
				g.Expect(servers.released).To(Equal([]bool{true}))
			})
		})
	}
}

func TestAbandonedWorkIsWatchedUntilItEnds(t *testing.T) {
	class := drivertest.Load(t, drivertest.Class()).Classes[0]
	synctest.Test(t, func(t *testing.T) {
		g := NewWithT(t)
		release := make(chan struct{})
		servers := &stuckServers{begin: func(_ context.Context, s *driver.Session) {
			s.OnPatch("size")
			<-release
		}}
		var last atomic.Pointer[model.Problem]
		watch := func(_ int, working model.Problem) { last.Store(&working) }
		lease, err := newEngine(Options{Timeout: time.Minute, Watch: watch}, servers).Lease(t.Context(), class)
		g.Expect(err).NotTo(HaveOccurred())

		g.Expect(lease.Install(t.Context(), class).Err).To(HaveOccurred())
		g.Expect(last.Load().Patch).To(Equal("size"))
		g.Expect(lease.engine.Timeouts()).To(Equal(1))

		close(release)
		synctest.Wait()
		g.Expect(*last.Load()).To(BeZero())
	})
}

func TestAnExclusiveServerTakesOneCaseAtATime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := NewWithT(t)
		e := newEngine(Options{}, &stuckServers{})
		first, err := e.Lease(t.Context(), nil)
		g.Expect(err).NotTo(HaveOccurred())
		first.Keep()

		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		_, err = e.Lease(ctx, nil)
		g.Expect(err).To(MatchError(ContainSubstring("another case holds")))

		first.Close()
		g.Expect(e.Lease(t.Context(), nil)).NotTo(BeNil())
	})
}

func TestRunsAreRejectedOnlyIfAllCouldBeJudged(t *testing.T) {
	fault := model.Problem{Message: "fault"}
	lack := model.Problem{Message: "lack"}
	broken := errors.New("broken")

	for name, c := range map[string]struct{ install, create, want error }{
		"rejected twice":          {model.Reject(fault), model.Reject(lack), model.Reject(fault, lack)},
		"rejected and incomplete": {model.Reject(fault), model.Lack(lack), model.Lack(fault, lack)},
		"rejected and broken":     {model.Reject(fault), broken, broken},
	} {
		runs := Runs{{Install: Step{Err: c.install}, Clusters: []Step{{Err: c.create}}}}
		NewWithT(t).Expect(runs.Err()).To(Equal(c.want), name)
	}
}

func TestTheWaitForTheOnlyServerEndsIfOneCaseKeepsIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := NewWithT(t)
		e := newEngine(Options{Timeout: time.Minute, BoundsWait: true}, &stuckServers{})
		class := &input.Class{}

		// Together these hold the server for longer than the time-out, but each gives it back in time.
		var queue sync.WaitGroup
		for range 4 {
			queue.Go(func() {
				lease, err := e.Lease(t.Context(), class)
				g.Expect(err).NotTo(HaveOccurred())
				time.Sleep(50 * time.Second)
				lease.Close()
			})
		}
		queue.Wait()

		_, err := e.Lease(t.Context(), class)
		g.Expect(err).NotTo(HaveOccurred())
		_, err = e.Lease(t.Context(), class)
		g.Expect(err).To(MatchError(ContainSubstring("another case has held it for the time-out of 1m0s")))
	})
}
