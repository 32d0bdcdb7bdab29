package html

import (
	"slices"
	"strings"

	"github.com/classcheck/classcheck/internal/check/explain"
	"github.com/classcheck/classcheck/internal/model"
)

// A grid is the table that shows what each patch did to each object.
// It has a row for each patch, and a column for each object that is made from a template.
type grid struct {
	Groups  []columnGroup
	Columns []*object
	Rows    []row
}

// A columnGroup is the heading above the columns of one owner and its parts.
type columnGroup struct {
	// Kind is "machineDeployment" or "machinePool" for a worker, and otherwise empty.
	Kind string
	Name string
	// Span is the number of columns.
	Span int
}

// A row has a cell for each column.
type row struct {
	Patch link
	Cells []cell
}

// A cell is what one patch did to one object.
type cell struct {
	// State is the cell's CSS class.
	State  string
	Symbol string
	// Detail is the state in words, for the tooltip and for screen readers.
	Detail string
	// Why is the ID of the explanation that the cell opens.
	Why string
}

// The states of a cell.
var (
	cellSkipped     = cell{State: "skipped", Symbol: "–", Detail: "skipped"}
	cellApplied     = cell{State: "applied", Symbol: "●", Detail: "applied"}
	cellOverwritten = cell{State: "overwritten", Symbol: "○", Detail: "overwritten"}
	cellPartly      = cell{State: "partly", Symbol: "◐", Detail: "partly overwritten"}
	cellLost        = cell{State: "lost", Symbol: "✕", Detail: "does not reach the object"}
	cellUnselected  = cell{State: "unselected", Symbol: "·", Detail: "not selected"}
)

// Legend lists the symbols that occur in the grid, the usual ones first.
func (g grid) Legend() []cell {
	occurs := map[string]bool{}
	for _, r := range g.Rows {
		for _, c := range r.Cells {
			occurs[c.State] = true
		}
	}

	var legend []cell
	for _, c := range []cell{cellApplied, cellSkipped, cellUnselected, cellOverwritten, cellPartly, cellLost} {
		if occurs[c.State] {
			legend = append(legend, c)
		}
	}
	return legend
}

// newGrid makes the grid for one Cluster's objects.
func newGrid(owners []owner, links linker) grid {
	var g grid
	for _, o := range owners {
		g.addColumns(o)
	}
	for _, patch := range patchNames(g.Columns) {
		r := row{Patch: links.patch(patch)}
		for _, column := range g.Columns {
			c := newCell(patch, column.runs)
			c.Why = links.explainCell(patch, column, c)
			r.Cells = append(r.Cells, c)
		}
		g.Rows = append(g.Rows, r)
	}
	return g
}

// addColumns adds a column for an owner and for each of its parts, if patches were tried on them.
func (g *grid) addColumns(o owner) {
	group := columnGroup{Name: string(o.Role)}
	if name := o.Role.Worker(); name != "" {
		group = columnGroup{Kind: o.Role.Group(), Name: name}
	}

	for _, column := range append([]*object{o.object}, o.Parts...) {
		if len(column.runs) > 0 {
			g.Columns = append(g.Columns, column)
			group.Span++
		}
	}
	if group.Span > 0 {
		g.Groups = append(g.Groups, group)
	}
}

// patchNames lists each patch once, in the order in which the patches ran.
func patchNames(objects []*object) []string {
	var names []string
	for _, o := range objects {
		for _, run := range o.runs {
			if !slices.Contains(names, run.Patch) {
				names = append(names, run.Patch)
			}
		}
	}
	return names
}

// newCell sums up all operations of one patch on one object. The worst fate of any of them decides.
func newCell(patch string, runs []explain.Run) cell {
	fates := map[model.Fate]bool{}
	var overwriters []string
	var whyDisabled string
	for _, run := range runs {
		if run.Patch != patch {
			continue
		}
		if run.Outcome == model.Disabled {
			whyDisabled = run.Reason
		}
		for _, operation := range run.Operations {
			fates[operation.Fate] = true
			if operation.By != "" && !slices.Contains(overwriters, operation.By) {
				overwriters = append(overwriters, operation.By)
			}
		}
	}

	var c cell
	switch {
	case fates[model.Lost]:
		return cellLost
	case fates[model.Overwritten] && fates[model.Reached]:
		c = cellPartly
	case fates[model.Overwritten]:
		c = cellOverwritten
	case fates[model.Reached]:
		c = cellApplied
	case whyDisabled != "":
		c = cellSkipped
	default:
		c = cellUnselected
	}

	if len(overwriters) > 0 {
		c.Detail += " by " + strings.Join(overwriters, ", ")
	} else if len(fates) == 0 && whyDisabled != "" {
		c.Detail += ": " + whyDisabled
	}
	return c
}
