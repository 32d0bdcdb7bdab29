package builder

import (
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
)

// A Source takes the place of a literal value in [PatchBuilder.Add] and [PatchBuilder.Replace].
type Source struct{ from clusterv1.JSONPatchValue }

// FromVariable takes the value of a variable, such as "cores" or "builtin.cluster.name".
func FromVariable(name string) Source { return Source{clusterv1.JSONPatchValue{Variable: name}} }

// FromTemplate takes the output of a Go template, read as YAML.
func FromTemplate(template string) Source {
	return Source{clusterv1.JSONPatchValue{Template: template}}
}

// A PatchBuilder makes an inline or an external patch of a class.
type PatchBuilder struct {
	name, description, enabledIf string
	// external is nil in an inline patch.
	external *clusterv1.ExternalPatchDefinition
	edits    []func(*clusterv1.ClusterClassPatch)
	// steps are calls of On and operations, in order.
	steps []patchStep
}

// A patchStep is either a call of On, which has targets, or an operation, which has the other fields.
type patchStep struct {
	targets []Target

	// method is "Add", "Replace" or "Remove".
	method, path string
	// An add or a replace has either a literal or a source. A remove has neither.
	literal *jsonValue
	source  *Source
}

// Patch starts an inline patch. Call On before the first operation.
func Patch(name string) PatchBuilder { return PatchBuilder{name: name} }

// ExternalPatch starts a patch that calls a Runtime Extension. It has no targets and no operations.
func ExternalPatch(name string, definition clusterv1.ExternalPatchDefinition) PatchBuilder {
	return PatchBuilder{name: name, external: definition.DeepCopy()}
}

// Description says what the patch is for.
func (b PatchBuilder) Description(text string) PatchBuilder {
	b.description = text
	return b
}

// EnabledIf applies the patch only if a Go template, such as "{{ .audit }}", gives true.
// Without braces, the text has to be a boolean such as "false", or empty for no condition.
func (b PatchBuilder) EnabledIf(template string) PatchBuilder {
	b.enabledIf = template
	return b
}

// On chooses the targets of the operations that follow, until the next On.
func (b PatchBuilder) On(target Target, more ...Target) PatchBuilder {
	b.steps = appendCopy(b.steps, patchStep{targets: append([]Target{target}, more...)})
	return b
}

// Add sets the field at a JSON pointer to a [Source] or a literal, or appends to a list if the pointer ends in "/-".
func (b PatchBuilder) Add(pointer string, to any) PatchBuilder { return b.write("Add", pointer, to) }

// Replace is like Add, but the field has to exist already.
func (b PatchBuilder) Replace(pointer string, to any) PatchBuilder {
	return b.write("Replace", pointer, to)
}

// Remove deletes the field at a JSON pointer.
func (b PatchBuilder) Remove(pointer string) PatchBuilder {
	b.steps = appendCopy(b.steps, patchStep{method: "Remove", path: pointer})
	return b
}

// Edit changes the patch with a function, for what no other method sets. Edits run
// in order, after all other methods, and what they write is not checked.
func (b PatchBuilder) Edit(edit func(*clusterv1.ClusterClassPatch)) PatchBuilder {
	b.edits = appendCopy(b.edits, edit)
	return b
}

// write adds an operation that has a value.
func (b PatchBuilder) write(method, pointer string, to any) PatchBuilder {
	step := patchStep{method: method, path: pointer}
	if source, isSource := to.(Source); isSource {
		step.source = &source
	} else {
		step.literal = new(marshal(to))
	}
	b.steps = appendCopy(b.steps, step)
	return b
}
