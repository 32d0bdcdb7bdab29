package model

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// A Position is a place in the user's own input.
type Position struct {
	// File is the name of a file, or a label for input that is not one, such as a flag.
	File string `redact:"-"`
	// Line counts from 1. It is 0 where the input has no lines, as for a flag or an object built in Go.
	Line int
}

// String returns FILE:LINE, or FILE alone if there is no line.
func (p Position) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// Compare orders positions by file, then line.
func (p Position) Compare(other Position) int {
	return cmp.Or(cmp.Compare(p.File, other.File), cmp.Compare(p.Line, other.Line))
}

// A Stage is a step on the way from files to objects.
type Stage string

// The stages, in the order in which they run.
const (
	// StageRead parses the user's files.
	StageRead Stage = "read"
	// StageAdmit sends the user's objects to the API server and its webhooks.
	StageAdmit Stage = "admit"
	// StageReconcile runs Cluster API's controllers, which apply the patches and create the objects.
	StageReconcile Stage = "reconcile"
	// StageSettle checks that the controllers make every object, and then stop changing them.
	StageSettle Stage = "settle"
)

var stageOrder = []Stage{StageRead, StageAdmit, StageReconcile, StageSettle}

// A Reason is the kind of a problem, for code that acts on it. Users see only the message.
type Reason string

// The reasons that classcheck acts on.
const (
	// ReasonOther is the reason of every problem that needs no special treatment.
	ReasonOther Reason = ""
	// ReasonInvalidValue marks a refusal that another value of the same type could avoid.
	ReasonInvalidValue Reason = "InvalidValue"
	// ReasonUpgradeInProgress marks the refusal of a new version while the last upgrade is not finished.
	ReasonUpgradeInProgress Reason = "UpgradeInProgress"
	// ReasonUndefinedVariable marks the refusal of a variable that the Cluster sets and its class does not have.
	ReasonUndefinedVariable Reason = "UndefinedVariable"
	// ReasonUnknownField marks the refusal of a field that the schema lacks, under strict validation.
	ReasonUnknownField Reason = "UnknownField"
	// ReasonMisspeltName marks the refusal of a worker class, or a field of a variable, that the class nearly has.
	ReasonMisspeltName Reason = "MisspeltName"
	// ReasonMissingObject marks a reference to a class or a template that is not in the input.
	ReasonMissingObject Reason = "MissingObject"
	// ReasonMadeUpValue marks the refusal of a value that classcheck has made up.
	ReasonMadeUpValue Reason = "MadeUpValue"
	// ReasonRemoteResource marks a kustomization that cannot be built without a download.
	ReasonRemoteResource Reason = "RemoteResource"
	// ReasonMissingCRD marks the warning that a kind goes without a schema.
	ReasonMissingCRD Reason = "MissingCRD"
	// ReasonWebhooksSkipped marks the warning that a provider's webhooks do not run.
	ReasonWebhooksSkipped Reason = "WebhooksSkipped"
	// ReasonDefaulterNotRun marks a failure that a provider's mutating webhook might have prevented, had it run.
	ReasonDefaulterNotRun Reason = "DefaulterNotRun"
	// ReasonPatchSkipped marks a failure that a skipped external patch might have prevented, and the warning that it is skipped.
	ReasonPatchSkipped Reason = "PatchSkipped"
	// ReasonTimeout marks work that did not end in time.
	ReasonTimeout Reason = "Timeout"
)

// A Problem is one thing to tell the user about their input. Only Message is always set.
//
// Object, Patch, Field, Message and Hint are printed. Code that acts on a problem
// reads Path, Variables and Reason, and never parses the printed fields.
type Problem struct {
	Position
	// Stage is the stage that found the problem.
	Stage Stage
	// Object is the title of the object at fault, such as "Cluster prod".
	Object string `redact:"-"`
	// Patch is the name of the class's patch at fault.
	Patch string `redact:"-"`
	// Field is the place in the object or in the patch, as the user knows it.
	Field string
	// Path leads to that place from the root of the object.
	Path fieldpath.Path `redact:"-"`
	// Variables are the values of the Cluster that were refused, or that the failing patch read.
	// Each path starts with the name of a variable.
	Variables []fieldpath.Path `redact:"-"`
	// Overrides are like Variables, for values that the control plane or a worker overrides.
	Overrides []Override `redact:"-"`
	// DefaultableIn is set if the problem is a value that is missing or null. It has the kinds in whose objects a default could mend that.
	DefaultableIn []schema.GroupKind `redact:"-"`
	Reason        Reason
	// Message is the cause, in the words of whoever found it.
	Message string
	// Hint is what classcheck adds to the cause, such as `; did you mean "region"?`.
	// It is printed straight after Message, so it starts with its own punctuation.
	Hint string
}

// An Override is a place in the values that the control plane or a worker has in place of the Cluster's.
type Override struct {
	Role Role
	// Path starts with the name of a variable.
	Path fieldpath.Path
}

// WithHint returns the problem with a further hint.
func (p Problem) WithHint(hint string) Problem {
	p.Hint += hint
	return p
}

// FullMessage returns the cause followed by the hint.
func (p Problem) FullMessage() string {
	return p.Message + p.Hint
}

// SameAs reports whether two problems have the same stage and are printed alike.
func (p Problem) SameAs(other Problem) bool {
	return p.Stage == other.Stage && p.String() == other.String()
}

// Text returns the problem as it is printed, without its position.
func (p Problem) Text() string {
	patch := ""
	if p.Patch != "" {
		patch = fmt.Sprintf("patch %q", p.Patch)
	}
	return joinNonEmpty(p.Object, patch, p.Field, p.FullMessage())
}

// String returns the problem as it is printed, position first.
func (p Problem) String() string {
	return joinNonEmpty(p.Position.String(), p.Text())
}

// joinNonEmpty joins the parts that are not empty with colons.
func joinNonEmpty(parts ...string) string {
	parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" })
	return strings.Join(parts, ": ")
}

// SortProblems returns a copy of the problems, sorted by position and text, without duplicates.
func SortProblems(problems []Problem) []Problem {
	sorted := slices.Clone(problems)
	slices.SortFunc(sorted, compareProblems)
	return slices.CompactFunc(sorted, Problem.SameAs)
}

func compareProblems(a, b Problem) int {
	return cmp.Or(a.Compare(b.Position), cmp.Compare(a.Text(), b.Text()))
}
