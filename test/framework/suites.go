package framework

import (
	"context"
	"errors"
	"strings"

	"github.com/onsi/ginkgo/v2"

	"github.com/classcheck/classcheck"
	"github.com/classcheck/classcheck/internal/check/suite"
	"github.com/classcheck/classcheck/internal/engine/handle"
	"github.com/classcheck/classcheck/internal/model/advice"
	"github.com/classcheck/classcheck/internal/report"
	"github.com/classcheck/classcheck/internal/report/html"
)

// SuitesInput says which suites to run.
type SuitesInput struct {
	// Paths are *.test.yaml files, or folders that are searched for them.
	Paths []string
	// Options choose the backend and the time-out.
	Options classcheck.Options
	// EnableExec allows the commands that the suites name to be run, such as a provider's manager or an extension.
	// Without it, the cases of such a suite fail.
	EnableExec bool
	// ManagementCluster, if set, says where the suites run, in place of the backend in Options. It is
	// called after BeforeSuite, so it can return the ClusterProxy that your suite makes there.
	ManagementCluster func() ManagementCluster
}

// DescribeSuites makes a Ginkgo spec, labelled "classcheck", of each case in YAML suites.
// If a suite does not load, or if there is none, it makes one failing spec that says so.
// A suite that the search leaves out, such as one in a hidden folder, is a skipped spec.
//
//	var _ = framework.DescribeSuites(framework.SuitesInput{Paths: []string{"../../templates"}})
func DescribeSuites(input SuitesInput) bool {
	return ginkgo.Describe("ClusterClass suites", ginkgo.Label("classcheck"), ginkgo.Ordered, ginkgo.ContinueOnFailure, ginkgo.Offset(1), func() {
		cases, passedOver, err := suite.Load(input.Paths...)
		if err != nil {
			ginkgo.It("load", func() { ginkgo.Fail(err.Error()) })
			return
		}
		if len(cases) == 0 {
			ginkgo.It("load", func() { ginkgo.Fail("SuitesInput has no Paths") })
			return
		}

		for _, notice := range passedOver {
			ginkgo.It(notice.File, func() { ginkgo.Skip(notice.Message) })
		}

		var runner *suite.Runner
		var env *classcheck.Env
		ginkgo.BeforeAll(func(ctx ginkgo.SpecContext) {
			env = input.start(ctx)
			runner = input.runnerOn(env)
		})
		ginkgo.AfterEach(func(ctx ginkgo.SpecContext) {
			if input.ManagementCluster != nil && env != nil {
				input.ManagementCluster().AfterEach(ctx, env)
			}
		})

		for _, c := range cases {
			ginkgo.It(c.File+": "+c.Name, func(ctx ginkgo.SpecContext) {
				if err := runCase(ctx, runner, c); err != nil {
					ginkgo.Fail(err.Error())
				}
			})
		}
	})
}

// start returns the environment for the suites, and stops it when the calling Ginkgo node is cleaned up.
func (input SuitesInput) start(ctx context.Context) *classcheck.Env {
	if input.ManagementCluster != nil {
		return input.ManagementCluster().Start(ctx, input.Options)
	}

	env, err := classcheck.Start(ctx, input.Options)
	if err != nil {
		ginkgo.Fail(err.Error())
	}
	ginkgo.DeferCleanup(env.Stop)
	return env
}

// runnerOn returns a runner whose cases run in env.
func (input SuitesInput) runnerOn(env *classcheck.Env) *suite.Runner {
	return &suite.Runner{Engine: (*handle.Env)(env).Engine(), EnableExec: input.EnableExec}
}

// runCase runs one case. If it does not pass, the error is the report that `classcheck test` would print.
func runCase(ctx context.Context, runner *suite.Runner, c *suite.Case) error {
	results := runner.RunAll(ctx, []*suite.Case{c})
	if results[0].Status == suite.Passed {
		return nil
	}

	var text strings.Builder
	printer := &report.Printer{Stdout: &text}
	printer.Hide(runner.Secrets())
	_ = printer.Report("text", report.Tests{Results: results}, html.Page{}) // Writing to a strings.Builder cannot fail.
	return errors.New(advice.ForLibrary(text.String()))
}
