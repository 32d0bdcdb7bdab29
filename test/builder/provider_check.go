package builder

import (
	"errors"
	"fmt"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/classcheck/classcheck/internal/input/crd"
)

// check returns an error if the provider is a zero value, or has a CRD that is made of one.
func (p Provider) check() error {
	if p.InfrastructureCluster.isZero() && p.ControlPlane.isZero() {
		return errors.New("the Provider has no templates for the infrastructure and the control plane; start from Generic or Typed, or set them")
	}

	for i, definition := range p.CRDs {
		if definition == nil {
			return fmt.Errorf("Provider.CRDs[%d] is nil", i)
		}
		if _, found := definition.Labels[crd.ContractLabel("")]; found {
			return fmt.Errorf("Provider.CRDs[%d] has an empty Contract; give Generic, Typed or CRDs one, such as V1Beta2", i)
		}
		spec := definition.Spec
		if spec.Group == "" || spec.Names.Kind == "" || len(spec.Versions) == 0 || spec.Versions[0].Name == "" {
			return fmt.Errorf("Provider.CRDs[%d] lacks a group, a version or a kind; give CRDs all three", i)
		}
	}
	return nil
}

// checkIndexes records each call of Set whose path leads into a list, if the provider has the template's CRD.
func (p Provider) checkIndexes(template TemplateBuilder, found *mistakes) {
	schema := p.schemaOf(template)
	if schema == nil {
		return
	}

	for _, field := range template.fields {
		if field.entersList(*schema) {
			found.addf("%s: %w", field.call, errIndex)
		}
	}
}

// schemaOf returns the schema of a template's kind and version, or nil if the provider's CRDs lack it.
func (p Provider) schemaOf(template TemplateBuilder) *apiextensionsv1.JSONSchemaProps {
	kind := template.reference.GroupVersionKind()
	for _, definition := range p.CRDs {
		if definition.Spec.Group != kind.Group || definition.Spec.Names.Kind != kind.Kind {
			continue
		}
		for _, version := range definition.Spec.Versions {
			if version.Name == kind.Version && version.Schema != nil {
				return version.Schema.OpenAPIV3Schema
			}
		}
	}
	return nil
}
