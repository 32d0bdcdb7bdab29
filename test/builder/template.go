package builder

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// A TemplateBuilder makes a template of any kind.
type TemplateBuilder struct {
	reference clusterv1.ClusterClassTemplateReference
	fields    []templateField
	edits     []func(*unstructured.Unstructured)
}

// Template starts a template whose spec.template.spec is empty.
func Template(apiVersion, kind, name string) TemplateBuilder {
	return TemplateBuilder{reference: clusterv1.ClusterClassTemplateReference{APIVersion: apiVersion, Kind: kind, Name: name}}
}

// Named changes the name. Two templates of one kind that differ need different names.
func (b TemplateBuilder) Named(name string) TemplateBuilder {
	b.reference.Name = name
	return b
}

// Set gives a value to a field below spec.template.spec, such as "disk.sizeGB". A list is set as a whole.
func (b TemplateBuilder) Set(field string, to any) TemplateBuilder {
	b.fields = appendCopy(b.fields, specField(field, to))
	return b
}

// Label sets a label in spec.template.metadata.
func (b TemplateBuilder) Label(key, text string) TemplateBuilder {
	b.fields = appendCopy(b.fields, metadataField("Label", "labels", key, text))
	return b
}

// Annotation sets an annotation in spec.template.metadata.
func (b TemplateBuilder) Annotation(key, text string) TemplateBuilder {
	b.fields = appendCopy(b.fields, metadataField("Annotation", "annotations", key, text))
	return b
}

// Edit changes the template with a function, for what no other method sets. Edits run in order, after
// all other methods. They may not change the apiVersion, the kind or the name, by which a class refers to it.
func (b TemplateBuilder) Edit(edit func(*unstructured.Unstructured)) TemplateBuilder {
	b.edits = appendCopy(b.edits, edit)
	return b
}

// Build returns the template, without a namespace.
func (b TemplateBuilder) Build() (*unstructured.Unstructured, error) {
	template, found := b.build()
	if len(found) > 0 {
		return nil, found.toError(cmp.Or(b.reference.Kind, "a template"), b.reference.Name)
	}
	return template, nil
}

// build returns the template, or else its mistakes.
func (b TemplateBuilder) build() (*unstructured.Unstructured, mistakes) {
	var found mistakes
	found.add(b.checkReference())

	content := map[string]any{"spec": map[string]any{}}
	for _, field := range b.fields {
		if err := field.setIn(content); err != nil {
			found.addf("%s: %w", field.call, err)
		}
	}

	template := &unstructured.Unstructured{Object: map[string]any{"spec": map[string]any{"template": content}}}
	template.SetGroupVersionKind(b.reference.GroupVersionKind())
	template.SetName(b.reference.Name)
	applyEdits(template, b.edits, &found)
	if len(found) > 0 {
		return nil, found
	}

	if template.GroupVersionKind() != b.reference.GroupVersionKind() || template.GetName() != b.reference.Name {
		found.addf("Edit: it changes the apiVersion, the kind or the name; use Template or Named for that")
		return nil, found
	}

	// The copy goes through JSON, because an edit may write any Go type, and DeepCopy panics on most.
	copied := &unstructured.Unstructured{}
	if err := marshal(template.Object).decode(&copied.Object); err != nil {
		found.addf("Edit: %w", err)
		return nil, found
	}
	return copied, nil
}

// checkReference returns an error unless the template has an apiVersion, a kind and a name.
func (b TemplateBuilder) checkReference() error {
	reference := b.reference
	if reference.APIVersion == "" && reference.Kind == "" {
		return errors.New("the TemplateBuilder is a zero value; start it with Template(apiVersion, kind, name)")
	}
	if reference.GroupVersionKind().Version == "" || reference.Kind == "" || reference.Name == "" {
		return fmt.Errorf("Template(%q, %q, %q): it needs a group/version, a kind and a name", reference.APIVersion, reference.Kind, reference.Name)
	}
	return nil
}

// isZero reports whether the builder is the zero value, on which no method has been called.
func (b TemplateBuilder) isZero() bool {
	return reflect.ValueOf(b).IsZero()
}

// objects returns the template alone.
func (b TemplateBuilder) objects() ([]client.Object, error) {
	template, err := b.Build()
	return []client.Object{template}, err
}
