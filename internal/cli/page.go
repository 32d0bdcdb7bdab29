package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/classcheck/classcheck/internal/check/diff"
	"github.com/classcheck/classcheck/internal/check/explain"
	"github.com/classcheck/classcheck/internal/check/suite"
	"github.com/classcheck/classcheck/internal/engine"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/report"
	"github.com/classcheck/classcheck/internal/report/html"
)

// The functions in this file choose the topologies that each command draws on an HTML page.

// maxSubjects is the number of topologies that a page draws at most. It keeps the page quick to make and to open.
const maxSubjects = 10

// draw adds topologies, with their boot data, to a page for as long as that has room. It reports whether it added any.
func draw(ctx context.Context, page *html.Page, running *engine.Engine, subjects ...explain.Subject) bool {
	fitting := subjects[:min(len(subjects), maxSubjects-len(page.Subjects))]
	for _, subject := range fitting {
		subject.AddBootData(ctx, running)
		page.Subjects = append(page.Subjects, subject)
	}
	return len(fitting) > 0
}

// drawClusters draws the first Clusters that have objects, and lists all. If the user chose a role, it draws only those that have it.
func drawClusters(ctx context.Context, page *html.Page, running *engine.Engine, runs engine.Runs) {
	clusters := slices.DeleteFunc(runs.Steps(), func(step engine.Step) bool { return step.Cluster == nil })
	for _, step := range clusters {
		if step.Topology == nil || len(step.Topology.Objects) == 0 {
			continue
		}
		if page.Chosen == "" || len(step.Topology.Select(page.Chosen)) > 0 {
			draw(ctx, page, running, explain.NewSubject(step.Cluster, step.Topology))
		}
	}

	if len(clusters) < 2 {
		return
	}
	page.Sections = []html.Section{report.ClusterList(clusters, *page)}
	if len(page.Subjects) < len(clusters) {
		page.NotDrawn = fmt.Sprintf("This page draws %d of the %d Clusters. To draw another, name it with --cluster.", len(page.Subjects), len(clusters))
	}
}

// drawGroups draws one Cluster for each of the first groups of a diff, since those of a group change in the same way.
func drawGroups(ctx context.Context, page *html.Page, comparison *diff.Comparison, groups []diff.Group) {
	total := 0
	for _, group := range groups {
		total += len(group)
		if len(page.Subjects) == maxSubjects {
			continue
		}
		if subject, ok := comparison.Show(ctx, group[0]); ok {
			draw(ctx, page, comparison.Engine, subject)
		}
	}

	if len(page.Subjects) < total {
		page.NotDrawn = fmt.Sprintf("This page draws %d of %s: the first of each group that is not refused, and at most %d. To draw another, name it with --cluster.",
			len(page.Subjects), model.Count(total, "Cluster"), maxSubjects)
	}
}

// drawTests draws the steps that failed, and then a case that passed from each suite that is not on the page yet.
func drawTests(ctx context.Context, page *html.Page, runner *suite.Runner, results []suite.Result) {
	drawn := 0
	isSuiteDrawn := map[string]bool{}
	drawCase := func(result suite.Result) {
		if len(page.Subjects) < maxSubjects && draw(ctx, page, runner.Engine, runner.Show(ctx, result.Case)...) {
			isSuiteDrawn[result.File] = true
			drawn++
		}
	}

	// Each case is run again to be drawn, and one that is refused gives nothing. So only the first few are tried.
	failed := slices.DeleteFunc(slices.Clone(results), func(result suite.Result) bool { return result.Status != suite.Failed })
	for _, result := range failed[:min(len(failed), maxSubjects)] {
		drawCase(result)
	}
	for _, result := range results {
		if result.Status == suite.Passed && !isSuiteDrawn[result.File] {
			drawCase(result)
		}
	}

	if drawn < len(results) {
		page.NotDrawn = fmt.Sprintf("This page draws %d of %s: the first that failed, and one of each other suite. To draw another, name it with --run.",
			drawn, model.Count(len(results), "test"))
	}
}
