package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/classcheck/classcheck/internal/check/diff"
	"github.com/classcheck/classcheck/internal/check/explain"
	"github.com/classcheck/classcheck/internal/engine"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/report/html"
)

// The functions in this file list every Cluster of a fleet on a page, which can draw only a few.

// ClusterList returns a section with a row for each Cluster that was created. page has the topologies that are drawn.
func ClusterList(steps []engine.Step, page html.Page) html.Section {
	table := &html.Table{Headings: []string{"Cluster", "Machines", "Topology"}}
	for _, step := range steps {
		title := explain.TitleOf(step.Cluster)
		topology := drawnCell(page, title)
		switch {
		case step.Topology == nil || len(step.Topology.Objects) == 0:
			topology = html.Cell{Text: "has none", Level: "error"}
		case page.Chosen != "" && len(step.Topology.Select(page.Chosen)) == 0:
			topology.Text = "has no " + string(page.Chosen)
		}

		table.Rows = append(table.Rows, html.Row{
			Name:   strings.TrimPrefix(title, "Cluster "),
			Target: title,
			Cells:  []html.Cell{{Text: machinesByRole(step.Cluster)}, topology},
		})
	}
	return html.Section{Heading: "Clusters", Count: len(steps), Entries: []html.Entry{{Table: table}}}
}

// drawnCell says whether the page draws the subject with an ID.
func drawnCell(page html.Page, id string) html.Cell {
	if slices.ContainsFunc(page.Subjects, func(subject explain.Subject) bool { return subject.ID == id }) {
		return html.Cell{Text: "drawn below"}
	}
	return html.Cell{Text: "not drawn"}
}

// machinesByRole lists the replicas of a Cluster's control plane and workers.
func machinesByRole(cluster *input.Cluster) string {
	replicas := cluster.Settings().Replicas

	var parts []string
	for _, role := range cluster.Owners() {
		if replicas[role] == nil {
			parts = append(parts, string(role)+": not set")
			continue
		}
		parts = append(parts, fmt.Sprintf("%s: %d", role, *replicas[role]))
	}
	return strings.Join(parts, ", ")
}

// groupTable lists each Cluster of a group, with what the change does to its own machines. It is nil for a group of one, which its heading names.
func groupTable(group diff.Group, page html.Page) *html.Table {
	if len(group) == 1 {
		return nil
	}

	table := &html.Table{Headings: []string{"Cluster", "Machines", "Topology"}}
	for _, outcome := range group {
		name := outcome.FullCaseName()
		cells := []html.Cell{{Text: affectedMachines(outcome)}, drawnCell(page, name)}
		table.Rows = append(table.Rows, html.Row{Name: name, Target: name, Cells: cells})
	}
	return table
}

// affectedMachines lists the machines of one Cluster that a change replaces or deletes.
func affectedMachines(outcome *diff.Outcome) string {
	var parts []string
	for i, rollout := range outcome.Rollouts {
		parts = append(parts, fmt.Sprintf("%s %s, %s", rollout.Role, rollout.Verb(), rolloutMachines(diff.Group{outcome}, i)))
	}
	for _, change := range outcome.Changes {
		var machines machineCount
		machines.add(change.Machines)
		if lost := machines.phrase(" loses "); lost != "" {
			parts = append(parts, string(change.Role)+lost)
		}
	}
	return cmp.Or(strings.Join(parts, "; "), "none is replaced")
}
