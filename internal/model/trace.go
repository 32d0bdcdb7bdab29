package model

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// A Trace tells how each object of a topology came to be: which patches ran on its
// template, and what wrote each of its leaves. A leaf is a scalar, an empty map or an empty list.
type Trace struct {
	Objects []*ObjectTrace
}

// Of returns the trace of the object with a role, or nil.
func (t *Trace) Of(role Role) *ObjectTrace {
	for _, object := range t.Objects {
		if object.Role == role {
			return object
		}
	}
	return nil
}

// An ObjectTrace is the history of one object.
type ObjectTrace struct {
	Role Role
	Kind string
	// Blind is set if Cluster API ran on an existing cluster, where classcheck cannot
	// watch the patches. The fields below are then empty.
	Blind bool
	// Template is the object's template after all patches.
	Template *unstructured.Unstructured
	// Variables are the values that the patches saw, builtin included.
	Variables map[string]any
	// Runs has every definition of every patch, in the class's order.
	// It is empty unless the object is made from a template.
	Runs []*Run
	// Fields are the object's leaves. It is empty unless the object was at least sent to the server.
	Fields []Field
}

// Below returns the fields at or below a path.
func (o *ObjectTrace) Below(path fieldpath.Path) []Field {
	var fields []Field
	for _, field := range o.Fields {
		if field.Path.HasPrefix(path) {
			fields = append(fields, field)
		}
	}
	return fields
}

// Operations returns the operations of all runs, in order.
func (o *ObjectTrace) Operations() []*Operation {
	var operations []*Operation
	for _, run := range o.Runs {
		operations = append(operations, run.Operations...)
	}
	return operations
}

// LastPatch returns the last operation whose value is still in the object at or below a path, or nil.
func (o *ObjectTrace) LastPatch(path fieldpath.Path) *Operation {
	isAuthor := map[*Operation]bool{}
	for _, field := range o.Below(path) {
		isAuthor[field.Operation] = true
	}

	for _, operation := range slices.Backward(o.Operations()) {
		if isAuthor[operation] {
			return operation
		}
	}
	return nil
}

// LastTouch returns the last operation that wrote or displaced anything at or below a path, or nil.
// Unlike LastPatch, it also finds an operation that removed a value.
func (o *ObjectTrace) LastTouch(path fieldpath.Path) *Operation {
	for _, operation := range slices.Backward(o.Operations()) {
		if operation.Touches(path) {
			return operation
		}
	}
	return nil
}

// Outcome says what became of one definition of a patch for one object.
type Outcome string

// The outcomes.
const (
	// Applied means that the definition's operations ran.
	Applied Outcome = "applied"
	// NotSelected means that the definition's selector does not match the object's template.
	NotSelected Outcome = "not selected"
	// Disabled means that the patch's enabledIf was not true.
	Disabled Outcome = "disabled"
	// Failed means that enabledIf or an operation gave an error.
	Failed Outcome = "failed"
)

// A Run is one definition of one patch, tried on one object.
type Run struct {
	Position
	// Patch is the name of the patch, and Definition an index into its definitions.
	Patch      string
	Definition int
	Outcome    Outcome
	// Reason explains the outcome Disabled, and also Failed if enabledIf was the cause.
	Reason string
	// Reads are the variables that enabledIf refers to.
	Reads      []Read
	Operations []*Operation
	// WouldTouch lists the places in the object that the operations would have changed. It is nil
	// if they ran, or if the definition is for another kind of template.
	WouldTouch func() []fieldpath.Path
}

// Fate says whether an operation's effect is in the final object.
// It is empty if the operation failed, or if its object was never stored.
type Fate string

// The fates.
const (
	// Reached means that some of the operation's effect is in the object.
	Reached Fate = "reached"
	// Overwritten means that later operations displaced all that it wrote.
	Overwritten Fate = "overwritten"
	// Lost means that its effect is in the patched template, but not in the object.
	Lost Fate = "lost"
)

// An Operation is one JSON patch operation as it ran on one template.
type Operation struct {
	Position
	// Patch is the name of the patch. Definition is an index into its definitions,
	// and Index one into that definition's jsonPatches.
	Patch      string
	Definition int
	Index      int
	// External is set for an effect of an extension's answer, which has no definition or index.
	External bool
	// Op, Pointer and Value are the op, the path and the computed value of the JSON patch.
	Op      string
	Pointer string
	Value   any
	// Reads are the variables that the value refers to.
	Reads []Read
	// Error is set if the value could not be worked out or applied.
	Error string
	// ErrorHint is our advice on Error, in the form of [Problem.Hint].
	ErrorHint string
	// DefaultableIn is the kind of the template, if the operation failed for want of a field that a default could have put there.
	DefaultableIn []schema.GroupKind
	// LacksTarget is set if the operation failed because the template lacks a place that its schema allows.
	LacksTarget bool
	// Path is where the operation acted in the template.
	Path fieldpath.Path
	// Targets are the leaves that it wrote or displaced, as paths in the object.
	Targets []fieldpath.Path
	// Displaced are the leaves that stood at Path before.
	Displaced []Displaced
	// Losses are the leaves that no later operation touched and that the object does not have.
	Losses []Loss
	// OverwrittenBy is the last operation that displaced something this one wrote.
	OverwrittenBy *Operation
	Fate          Fate
}

// Touches reports whether the operation wrote or displaced anything at or below a path of the object.
func (o *Operation) Touches(path fieldpath.Path) bool {
	return slices.ContainsFunc(o.Targets, func(target fieldpath.Path) bool { return target.HasPrefix(path) })
}

// Displaced is a leaf of a template that an operation replaced or removed.
type Displaced struct {
	Path fieldpath.Path
	Write
}

// A Loss is a value that an operation wrote and the final object does not have.
type Loss struct {
	// Path is where the operation wrote in the template, and Wrote is the value.
	Path  fieldpath.Path
	Wrote any
	// Copied tells whether Cluster API copies this part of a template to the object at all.
	Copied bool
	// Present tells whether the object has another value there, which is Got.
	Present bool
	Got     any
}

// VariableSource says where a variable's value came from.
type VariableSource string

// The sources of a variable.
const (
	// FromCluster is the Cluster's spec.topology.variables.
	FromCluster VariableSource = "cluster"
	// FromOverride is an override for the control plane or for one worker.
	FromOverride VariableSource = "override"
	// FromDefault is a default in the variable's schema.
	FromDefault VariableSource = "default"
	// FromBuiltin is the variable that Cluster API provides.
	FromBuiltin VariableSource = "builtin"
	// Unset means that the variable has no value.
	Unset VariableSource = "unset"
)

// A Read is a variable, or a property of one, that a Go template or valueFrom refers to.
type Read struct {
	// Position is where the value was given.
	Position
	Name string
	// Path leads to the value in ObjectTrace.Variables.
	Path   fieldpath.Path
	Source VariableSource
	Value  any
}

// Source says what put a value into an object.
type Source string

// The sources of a value.
const (
	// SourceTemplate is the template as the user wrote it.
	SourceTemplate Source = "template"
	// SourcePatch is an operation of one of the class's patches.
	SourcePatch Source = "patch"
	// SourceDefault is a default that the server or a webhook filled in.
	SourceDefault Source = "default"
	// SourceTopology is the topology controller, which sets fields such as the version and the replicas.
	SourceTopology Source = "topology"
)

// A Write is a value together with what wrote it.
type Write struct {
	Position
	Source Source
	Value  any
	// Operation is set for SourcePatch.
	Operation *Operation
}

// A Field is a leaf of a final object, with the write that gave it its value.
type Field struct {
	Path fieldpath.Path
	Write
	// Before are the values that it had earlier, oldest first.
	Before []Write
}
