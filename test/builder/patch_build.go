package builder

import (
	"errors"
	"fmt"
	"strings"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/yaml"
)

// build returns the patch as it is in a class, and records its mistakes in all.
func (b PatchBuilder) build(class ClassBuilder, all *mistakes) clusterv1.ClusterClassPatch {
	if b.name == "" {
		all.addf("Patch: a patch has no name; start it with Patch(name) or ExternalPatch(name, definition)")
		return clusterv1.ClusterClassPatch{}
	}

	var found mistakes
	found.add(checkCondition(b.enabledIf))
	patch := clusterv1.ClusterClassPatch{Name: b.name, Description: b.description, EnabledIf: b.enabledIf}
	if b.external != nil {
		patch.External = b.external.DeepCopy()
		b.checkExternal(&found)
	} else {
		patch.Definitions = b.definitions(class, &found)
	}

	applyEdits(&patch, b.edits, &found)
	all.addIn("patch "+b.name, found)
	return *patch.DeepCopy()
}

// checkCondition returns an error for an enabledIf that is neither a template nor a boolean.
// Cluster API accepts such a text, and never applies the patch.
func checkCondition(condition string) error {
	if condition == "" || strings.Contains(condition, "{{") {
		return nil
	}

	// Cluster API reads the result as YAML, so "yes" is a boolean too.
	var value any
	err := yaml.Unmarshal([]byte(condition), &value)
	if _, isBoolean := value.(bool); err == nil && isBoolean {
		return nil
	}
	return fmt.Errorf("EnabledIf(%q): without {{ }} it is plain text, and never true", condition)
}

// checkExternal records the mistakes of an external patch.
func (b PatchBuilder) checkExternal(found *mistakes) {
	external := b.external
	if external.GeneratePatchesExtension == "" && external.ValidateTopologyExtension == "" && external.DiscoverVariablesExtension == "" {
		found.addf("ExternalPatch(%q): the definition names no extension", b.name)
	}
	if len(b.steps) > 0 {
		found.addf("ExternalPatch(%q): On, Add, Replace and Remove are for inline patches", b.name)
	}
}

// definitions returns a definition for each selector of each call of On.
func (b PatchBuilder) definitions(class ClassBuilder, found *mistakes) []clusterv1.PatchDefinition {
	if len(b.steps) == 0 || b.steps[0].targets == nil {
		found.addf("call On before the first operation")
	}

	var definitions []clusterv1.PatchDefinition
	for i, step := range b.steps {
		if step.targets == nil {
			continue
		}

		operations := leadingOperations(b.steps[i+1:], found)
		if len(operations) == 0 {
			found.addf("On(%s): no Add, Replace or Remove follows", step.targets[0].call)
		}
		for _, target := range step.targets {
			selectors, err := target.selectors(class)
			found.add(err)
			for _, selector := range selectors {
				definition := clusterv1.PatchDefinition{Selector: selector, JSONPatches: operations}
				definitions = append(definitions, *definition.DeepCopy())
			}
		}
	}
	return definitions
}

// leadingOperations returns the steps before the next call of On as JSON patches.
func leadingOperations(steps []patchStep, found *mistakes) []clusterv1.JSONPatch {
	var operations []clusterv1.JSONPatch
	for _, step := range steps {
		if step.targets != nil {
			break
		}
		if err := step.checkOperation(); err != nil {
			found.addf("%s(%q): %w", step.method, step.path, err)
		}
		operations = append(operations, step.operation())
	}
	return operations
}

// checkOperation returns what is wrong with an operation's pointer or value.
func (s patchStep) checkOperation() error {
	if !strings.HasPrefix(s.path, "/") {
		return errors.New(`the path has to be a JSON pointer, such as "/spec/template/spec/size"`)
	}
	if s.source != nil && *s.source == (Source{}) {
		return errors.New("the Source is empty; give FromVariable a name, or FromTemplate a template")
	}
	if s.literal != nil {
		return s.literal.err
	}
	return nil
}

// operation returns the step as a JSON patch.
func (s patchStep) operation() clusterv1.JSONPatch {
	operation := clusterv1.JSONPatch{Op: strings.ToLower(s.method), Path: s.path}
	if s.literal != nil {
		operation.Value = new(s.literal.toJSON())
	}
	if s.source != nil {
		operation.ValueFrom = s.source.from.DeepCopy()
	}
	return operation
}
