package report

import (
	"io"

	"github.com/classcheck/classcheck/internal/check/repo"
	"github.com/classcheck/classcheck/internal/check/repo/layout"
	"github.com/classcheck/classcheck/internal/check/suite"
)

// repositoryJSON is what check prints with -o json.
type repositoryJSON struct {
	Targets  []targetJSON  `json:"targets"`
	Findings []findingJSON `json:"findings"`
	Old      []findingJSON `json:"oldFindings,omitempty"`
	LeftOut  []leftOutJSON `json:"leftOut"`
	Reviews  []reviewJSON  `json:"reviews,omitempty"`
}

type targetJSON struct {
	Name      string       `json:"name"`
	Type      layout.Type  `json:"type"`
	Files     []string     `json:"files"`
	Status    suite.Status `json:"status"`
	IsPartial bool         `json:"partial"`
}

type leftOutJSON struct {
	Path   string        `json:"path"`
	Reason layout.Reason `json:"reason"`
}

func (r Repository) json(w io.Writer) error {
	toTarget := func(target *repo.Target) targetJSON {
		return targetJSON{Name: target.Name, Type: target.Type, Files: target.Files, Status: target.Status, IsPartial: target.IsPartial}
	}
	toLeftOut := func(left layout.LeftOut) leftOutJSON { return leftOutJSON(left) }

	return JSON(w, repositoryJSON{
		Targets:  convertAll(r.Targets, toTarget),
		Findings: convertAll(r.Findings, toFindingJSON),
		Old:      convertAll(r.Old, toFindingJSON),
		LeftOut:  convertAll(r.LeftOut, toLeftOut),
		Reviews:  convertAll(r.Reviews, toReviewJSON),
	})
}
