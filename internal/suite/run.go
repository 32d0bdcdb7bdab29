package suite

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/classcheck/classcheck/internal/engine"
	"github.com/classcheck/classcheck/internal/expect"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/model"
)

// Status is what became of a case.
type Status string

// The statuses.
const (
	Passed Status = "passed"
	Failed Status = "failed"
	// Unjudged cases could not be run, as when a file or a CRD is missing.
	Unjudged Status = "error"
	// Skipped cases were not started, because another had failed.
	Skipped Status = "skipped"
)

// A Failure is placed in the suite.
type Failure struct {
	model.Position
	Message string
	// Origin tells who wrote the value, if the failure is about one.
	Origin string
}

// A Result holds no objects, so that thousands are cheap to keep.
type Result struct {
	*Case
	Status   Status
	Failures []Failure
	Notices  []model.Notice
	// Wrote is the snapshot that was written, if any.
	Wrote string

	observed *observation
}

// A Runner is safe for concurrent use.
type Runner struct {
	Engine *engine.Engine
	// Update writes snapshots in place of comparing them.
	Update bool
	// FailFast starts no case once one has failed.
	FailFast bool
	// Done, if set, is called after each case or mutant.
	Done func()

	mu     sync.Mutex
	inputs map[string]func() (*input.Input, error)
}

// maxInputs bounds the memory of a matrix over ${VAR}, where each case has an input of its own.
const maxInputs = 16

func (r *Runner) load(sources input.Sources) (*input.Input, error) {
	key := model.JSON(sources)
	r.mu.Lock()
	if r.inputs == nil || r.inputs[key] == nil && len(r.inputs) == maxInputs {
		r.inputs = map[string]func() (*input.Input, error){}
	}
	if r.inputs[key] == nil {
		r.inputs[key] = sync.OnceValues(func() (*input.Input, error) { return input.Load(sources) })
	}
	load := r.inputs[key]
	r.mu.Unlock()
	return load()
}

// inParallel calls work for 0 to count-1, on all cores.
func (r *Runner) inParallel(count int, work func(i int)) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range count {
		group.Go(func() error {
			if work(i); r.Done != nil {
				r.Done()
			}
			return nil
		})
	}
	_ = group.Wait() // No work fails.
}

// RunAll returns a result for each case, in their order.
func (r *Runner) RunAll(ctx context.Context, cases []*Case) []Result {
	results := make([]Result, len(cases))
	var failed atomic.Bool
	r.inParallel(len(cases), func(i int) {
		if ctx.Err() != nil || r.FailFast && failed.Load() {
			results[i] = Result{Case: cases[i], Status: Skipped}
		} else if results[i] = r.run(ctx, cases[i], nil); results[i].Status != Passed {
			failed.Store(true)
		}
	})
	return results
}

// A rendering is what Cluster API made of a case.
type rendering struct {
	*input.Input
	class    *input.Class
	topology *model.Topology
	notices  []model.Notice
}

// render leaves out one operation of the class if dropped is set. Its error is redacted.
func (r *Runner) render(ctx context.Context, c *Case, dropped *operationKey) (rendering, error) {
	loaded, err := r.load(c.sources)
	result := rendering{Input: loaded}
	var cluster *input.Cluster
	if err == nil {
		cluster, err = c.cluster(loaded)
	}
	if err == nil {
		if result.class = cluster.Class; dropped != nil {
			cluster = without(cluster, *dropped)
		}
		runs := r.Engine.Run(engine.Named(ctx, fmt.Sprintf("test %q", c.Name)), []*input.Cluster{cluster})
		result.topology, result.notices, err = runs.Topology(), runs.Notices(), runs.Err()
	}
	result.notices = slices.DeleteFunc(loaded.AllNotices(result.notices), func(notice model.Notice) bool { return notice.Kind == model.Note })
	return result, loaded.Redact(err)
}

func (r *Runner) run(ctx context.Context, c *Case, dropped *operationKey) Result {
	rendered, err := r.render(ctx, c, dropped)
	result := Result{Case: c, Status: Passed, Notices: rendered.notices, observed: newObservation(rendered.class)}
	rejection, rejected := errors.AsType[*model.Rejection](err)
	switch {
	case err != nil && !rejected:
		result.Status, result.Failures = Unjudged, []Failure{{Position: c.Position, Message: err.Error()}}
		return result
	case c.rejected != nil:
		result.Failures = c.judgeRejection(rejection)
	case rejected:
		result.Failures = []Failure{{Position: c.Position, Message: "the input is rejected:\n" + err.Error()}}
	default:
		j := &judge{rendering: rendered, result: &result}
		result.observed.see(rendered.topology.Trace())
		for _, check := range c.checks {
			j.check(check)
		}
		if len(c.test.Snapshot) > 0 {
			j.snapshot(r.Update && dropped == nil)
		}
	}
	if len(result.Failures) > 0 && result.Status == Passed {
		result.Status = Failed
	}
	return result
}

// judgeRejection leaves file names out of the match, since they depend on where the command is run.
func (c *Case) judgeRejection(rejection *model.Rejection) []Failure {
	want := fmt.Sprintf("want a rejection that matches %s, ", model.JSON(c.rejected.String()))
	failure := Failure{Position: c.source.Locate(c.path.Child("rejected")), Message: want + "but the input is accepted"}
	if rejection != nil {
		if slices.ContainsFunc(rejection.Problems, func(problem model.Problem) bool { return c.rejected.MatchString(problem.Text()) }) {
			return nil
		}
		failure.Message = want + "got:\n" + rejection.Error()
	}
	return []Failure{failure}
}

// A judge compares one rendering with what its case expects. It sees the objects as `render` prints them.
type judge struct {
	rendering
	result  *Result
	printed *model.Topology
}

func (j *judge) objects() *model.Topology {
	if j.printed == nil {
		j.printed = &model.Topology{Objects: j.topology.Printable()}
	}
	return j.printed
}

func (j *judge) fail(at model.Position, format string, args ...any) {
	j.result.Failures = append(j.result.Failures, Failure{Position: at, Message: j.Secrets.Text(fmt.Sprintf(format, args...))})
}

func (j *judge) failOn(at model.Position, role model.Role, failure expect.Failure) {
	j.fail(at, "%s: %s", role, failure.Text)
	if failure.Field != nil {
		j.result.Failures[len(j.result.Failures)-1].Origin = expect.Origin(j.topology.Trace().Of(role), failure.Field)
	}
}

func (j *judge) check(c check) {
	objects := j.objects().Select(c.role)
	switch {
	case c.ofObjects && c.role.Part() != "" && len(j.objects().Select(c.role.Owner())) == 0:
		j.fail(c.Position, "%v", j.objects().NoSuchRole(c.role.Owner()))
	case c.ofObjects && len(objects) != c.Want:
		j.fail(c.Position, "%s: want %d objects, got %d", c.role, c.Want, len(objects))
	case c.ofObjects:
	case len(objects) == 0:
		j.fail(c.Position, "%v", j.objects().NoSuchRole(c.role))
	default:
		for _, object := range objects {
			verdict := c.Run(object.Object, object.Schema, j.Secrets.Value)
			for _, failure := range verdict.Failures {
				j.failOn(c.Position, object.Role, failure)
			}
			j.result.observed.look(j.topology.Trace().Of(object.Role), verdict.Seen...)
		}
	}
}
