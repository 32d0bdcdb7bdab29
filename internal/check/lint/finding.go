package lint

import (
	"cmp"
	"slices"

	"github.com/classcheck/classcheck/internal/check/boot"
	"github.com/classcheck/classcheck/internal/model"
)

// Severity says how sure and how bad a finding is.
type Severity = model.Severity

// The severities.
const (
	Error   = model.SeverityError
	Warning = model.SeverityWarning
	Info    = model.SeverityInfo
)

// A Finding is a problem that one rule reports.
type Finding struct {
	model.Problem
	// Rule is the id of that rule.
	Rule     string `redact:"-"`
	Severity Severity
	// IsRefusal is set if the finding stands for a rejection, under another rule that names the cause. It cannot be silenced.
	IsRefusal bool
	// Culprit is the text that a boot rule objects to. It is empty if that is a whole field. It is never printed.
	Culprit string `redact:"-"`

	// explains are the operations whose failures have this finding for their cause.
	explains []*model.Operation
}

// IsRejection reports whether the finding says that Cluster API refuses the input.
func (f Finding) IsRejection() bool { return f.Rule == Rejected || f.IsRefusal }

// IsUncertain reports whether the finding is a failure that a webhook or a patch that did not run may mend.
func (f Finding) IsUncertain() bool { return f.Rule == webhookNotRun || f.Rule == extensionNotRun }

// IsBoot reports whether the finding is that of a boot rule.
func (f Finding) IsBoot() bool {
	return slices.ContainsFunc(bootRules, func(bootRule boot.Rule) bool { return bootRule.ID == f.Rule })
}

// Sort returns the findings by file and line, each once.
func Sort(findings []Finding) []Finding {
	sorted := slices.Clone(findings)
	slices.SortFunc(sorted, func(a, b Finding) int {
		return cmp.Or(
			a.Compare(b.Position),
			cmp.Compare(a.Rule, b.Rule),
			cmp.Compare(a.Text(), b.Text()),
			cmp.Compare(a.Severity, b.Severity),
		)
	})
	return slices.CompactFunc(sorted, func(a, b Finding) bool {
		return a.SameAs(b.Problem) && a.Rule == b.Rule
	})
}

// operationFindings collects findings about patch operations, each with the roles of the objects
// that it was seen on. One operation runs on many objects, and its mistake should be reported once.
type operationFindings map[operationFindingKey][]string

// operationFindingKey is what two findings must have in common to be merged.
type operationFindingKey struct {
	position model.Position
	severity Severity
	patch    string
	message  string
}

// add records a finding about an operation as it ran on one object.
func (f operationFindings) add(object tracedObject, operation *model.Operation, severity Severity, message string) {
	key := operationFindingKey{position: operation.Position, severity: severity, patch: operation.Patch, message: message}
	role := string(object.Role)
	if !slices.Contains(f[key], role) {
		f[key] = append(f[key], role)
	}
}

// list returns the merged findings, in no particular order.
func (f operationFindings) list() []Finding {
	var findings []Finding
	for key, roles := range f {
		problem := model.Problem{Position: key.position, Object: model.List(roles), Patch: key.patch, Message: key.message}
		findings = append(findings, Finding{Problem: problem, Severity: key.severity})
	}
	return findings
}

// positionSuffix returns " (file:line)" for use in a message, or "" for a position without a line.
func positionSuffix(position model.Position) string {
	if position.Line == 0 {
		return ""
	}
	return " (" + position.String() + ")"
}
