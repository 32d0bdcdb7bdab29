package report

import (
	"io"
	"strings"

	"github.com/classcheck/classcheck/internal/check/diff"
	"github.com/classcheck/classcheck/internal/model"
)

// diffJSON is what diff prints with -o json, and the other types are its parts.
type (
	diffJSON struct {
		Classes  []classChangeJSON `json:"classes,omitempty"`
		Clusters []outcomeJSON     `json:"clusters"`
		Others   []changeJSON      `json:"others,omitempty"`
		remarksJSON
	}
	outcomeJSON struct {
		Name      string         `json:"name"`
		Namespace string         `json:"namespace"`
		Case      string         `json:"case,omitempty"`
		IsFresh   bool           `json:"fresh,omitempty"`
		Group     int            `json:"group"`
		Rollouts  []model.Role   `json:"rollouts"`
		Machines  []machinesJSON `json:"machines"`
		Stages    []stageJSON    `json:"stages,omitempty"`
		Changes   []changeJSON   `json:"changes"`
		// BaseRefusals are those that the change mends.
		BaseRefusals []problemJSON `json:"baseRefusals,omitempty"`
		remarksJSON
	}
	machinesJSON struct {
		Object  model.Role `json:"object"`
		Count   *int       `json:"count"`
		Certain bool       `json:"certain"`
		Reasons []string   `json:"reasons"`
	}
	stageJSON struct {
		Roles   []string `json:"rollouts"`
		Version string   `json:"version"`
	}
	changeJSON struct {
		Object model.Role         `json:"object"`
		Kind   string             `json:"kind"`
		Action diff.Action        `json:"action"`
		Fields []changedFieldJSON `json:"fields"`
	}
	changedFieldJSON struct {
		Path      string       `json:"path"`
		Before    *any         `json:"before,omitempty"`
		After     *any         `json:"after,omitempty"`
		Diff      string       `json:"diff,omitempty"`
		MovedFrom string       `json:"movedFrom,omitempty"`
		Source    model.Source `json:"source"`
		Patch     string       `json:"patch,omitempty"`
		Ceased    bool         `json:"ceased,omitempty"`
		Variables []string     `json:"variables,omitempty"`
		File      string       `json:"file"`
		Line      int          `json:"line"`
	}
	remarksJSON struct {
		Refusals []problemJSON `json:"refusals"`
		Errors   []problemJSON `json:"errors"`
		Warnings []problemJSON `json:"warnings"`
	}
	problemJSON struct {
		Message string `json:"message"`
		File    string `json:"file"`
		Line    int    `json:"line"`
	}
)

func (d Diff) json(w io.Writer) error { return JSON(w, d.toJSON()) }

func (d Diff) toJSON() diffJSON {
	// Clusters with the same outcome share a group's number. The first number is 1.
	groupNumbers := map[*diff.Outcome]int{}
	for i, group := range d.Groups() {
		for _, outcome := range group {
			groupNumbers[outcome] = i + 1
		}
	}

	clusters := convertAll(d.Clusters, func(outcome *diff.Outcome) outcomeJSON {
		return toOutcomeJSON(outcome, groupNumbers[outcome])
	})
	return diffJSON{
		Classes:     convertAll(d.ClassChanges, toClassChangeJSON),
		Clusters:    clusters,
		Others:      convertAll(d.Others, toChangeJSON),
		remarksJSON: toRemarksJSON(&d.Classes),
	}
}

func toOutcomeJSON(outcome *diff.Outcome, group int) outcomeJSON {
	return outcomeJSON{
		Name:         outcome.Name,
		Namespace:    outcome.Namespace,
		Case:         outcome.Case,
		IsFresh:      outcome.IsFresh,
		BaseRefusals: convertAll(outcome.BaseRefusals, toProblemJSON),
		Group:        group,
		Rollouts:     convertAll(outcome.Rollouts, func(rollout model.Rollout) model.Role { return rollout.Role }),
		Machines:     convertAll(outcome.Rollouts, toMachinesJSON),
		Stages:       convertAll(outcome.Stages, func(stage diff.Stage) stageJSON { return stageJSON(stage) }),
		Changes:      convertAll(outcome.Changes, toChangeJSON),
		remarksJSON:  toRemarksJSON(outcome),
	}
}

// toMachinesJSON converts a rollout. Its count is null if the number of machines is not known.
func toMachinesJSON(rollout model.Rollout) machinesJSON {
	machines := machinesJSON{Object: rollout.Role, Certain: rollout.Certain, Reasons: rollout.Reasons}
	if rollout.Machines != model.UnknownCount {
		machines.Count = &rollout.Machines
	}
	return machines
}

func toChangeJSON(change diff.Change) changeJSON {
	return changeJSON{
		Object: change.Role,
		Kind:   change.Kind,
		Action: change.Action,
		Fields: convertAll(change.Fields, toChangedFieldJSON),
	}
}

func toChangedFieldJSON(field diff.Field) changedFieldJSON {
	return changedFieldJSON{
		Path:      field.Path,
		Before:    field.Before,
		After:     field.After,
		Diff:      strings.Join(field.Lines(), "\n"),
		MovedFrom: field.MovedFrom,
		Source:    field.Cause.Source,
		Patch:     field.Cause.Patch,
		Ceased:    field.Cause.Ceased,
		Variables: field.Cause.Variables,
		File:      field.Cause.File,
		Line:      field.Cause.Line,
	}
}

func toRemarksJSON(outcome *diff.Outcome) remarksJSON {
	return remarksJSON{
		Refusals: convertAll(outcome.Refusals, toProblemJSON),
		Errors:   convertAll(outcome.Obstacles, toProblemJSON),
		Warnings: convertAll(outcome.Notices, func(notice model.Notice) problemJSON { return toProblemJSON(notice.Problem) }),
	}
}

func toProblemJSON(problem model.Problem) problemJSON {
	return problemJSON{Message: problem.Text(), File: problem.File, Line: problem.Line}
}
