package patchcase

import (
	"context"
	"slices"

	"github.com/classcheck/classcheck/internal/check/lint"
	"github.com/classcheck/classcheck/internal/engine"
	"github.com/classcheck/classcheck/internal/engine/wording"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/model"
)

// Objections returns lint's errors and warnings about what the patches have written in a run.
func Objections(ctx context.Context, running *engine.Engine, run engine.Run) ([]lint.Finding, error) {
	findings, err := lint.CheckValues(ctx, running, run)
	if err != nil {
		return nil, err
	}

	// lint leaves a placeholder to the rule that names its cause, and only that rule's full run tells the line.
	if hasPlaceholder(run) {
		all, err := lint.Check(ctx, running, run)
		if err != nil {
			return nil, err
		}
		findings = append(findings, slices.DeleteFunc(all, func(finding lint.Finding) bool { return finding.Severity != lint.Error })...)
	}

	// A feature gate is a matter of the management cluster, and not of the value.
	findings = lint.Sort(lint.Silence(findings, input.Files([]*input.Class{run.Class}, nil)))
	return slices.DeleteFunc(findings, func(finding lint.Finding) bool {
		return finding.Patch == "" || finding.Severity == lint.Info || finding.Rule == lint.FeatureGate
	}), nil
}

// hasPlaceholder reports whether a patch has written one of Go's placeholders, such as "<no value>".
func hasPlaceholder(run engine.Run) bool {
	for _, object := range (engine.Runs{run}).Topology().Trace().Objects {
		for _, operation := range object.Operations() {
			if wording.FindGoPlaceholder(model.JSON(operation.Value)) != "" {
				return true
			}
		}
	}
	return false
}
