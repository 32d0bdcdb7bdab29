package html

import (
	"cmp"

	"github.com/classcheck/classcheck/internal/check/explain"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/redact"
)

// An explanation says why a patch did or did not apply to an object. A cell of the grid opens it.
type explanation struct {
	ID    string
	Patch link
	Role  model.Role
	Cell  cell
	// Condition is nil if the patch has no enabledIf, or if no selector matches, so that it was never asked.
	Condition   *condition
	Definitions []definition
}

// A condition is a patch's enabledIf, with what it read and what came of it.
type condition struct {
	At     link
	Text   string
	Reads  []read
	Result string
}

// A definition is one selector of a patch, with the operations that it ran on the object.
type definition struct {
	At       link
	Selector string
	// Mismatch says why the selector leaves the object out. It is empty if it does not.
	Mismatch   string
	Operations []operation
}

// An operation is one JSON patch operation, with what became of its effect.
type operation struct {
	At   link
	Fate string
}

// explanations are those of a whole page. Clusters of one class mostly have the same, so each is kept only once.
type explanations struct {
	list    []explanation
	isKnown map[string]bool
}

// add puts an explanation on the page, unless an equal one is there, and returns its ID.
func (all *explanations) add(e explanation) string {
	e.ID = elementID(model.JSON(e))
	if !all.isKnown[e.ID] {
		all.isKnown[e.ID] = true
		all.list = append(all.list, e)
	}
	return e.ID
}

// explainCell makes the explanation for one patch and one object, and returns its ID.
func (l linker) explainCell(patch string, o *object, c cell) string {
	e := explanation{Patch: l.patch(patch), Role: o.Role, Cell: c}
	for _, run := range o.runs {
		if run.Patch != patch {
			continue
		}

		written := redact.Copy(l.secrets, l.DefinitionOf(run))
		e.Definitions = append(e.Definitions, definition{
			At:         l.link(written.SelectorAt),
			Selector:   written.Selector,
			Mismatch:   written.Mismatch,
			Operations: l.operations(run),
		})

		if written.Condition != "" && run.Outcome != model.NotSelected {
			e.Condition = &condition{
				At:     l.link(written.ConditionAt),
				Text:   written.Condition,
				Reads:  l.reads(run.Reads),
				Result: cmp.Or(run.Reason, "enabledIf gives true"),
			}
		}
	}
	return l.explanations.add(e)
}

// operations converts the operations of a run. Each links to its line.
func (l linker) operations(run explain.Run) []operation {
	var converted []operation
	for _, each := range run.Operations {
		fate := cellApplied.Detail
		switch each.Fate {
		case model.Overwritten:
			fate = "overwritten by " + each.By
		case model.Lost:
			fate = cellLost.Detail
		}

		at := l.namedLink(each.Op+" "+each.Path, model.Position{File: each.File, Line: each.Line})
		converted = append(converted, operation{At: at, Fate: fate})
	}
	return converted
}
