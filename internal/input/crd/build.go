// Package crd works with CustomResourceDefinitions. It builds one for a provider's kind, fits an
// existing one to a server that has none of the provider's webhooks, and reads their schemas.
package crd

import (
	"maps"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/cluster-api/util/contract"
)

// Short names for the types that this package deals in.
type (
	// CRD is a CustomResourceDefinition.
	CRD = apiextensionsv1.CustomResourceDefinition
	// Schema is an OpenAPI schema as CRDs hold it.
	Schema = apiextensionsv1.JSONSchemaProps
	// Rule is one of a schema's CEL rules.
	Rule = apiextensionsv1.ValidationRule
)

// TemplateSuffix ends the kind of every template.
const TemplateSuffix = "Template"

// A Kind describes a provider's kind, such as DockerMachine, and with it the kind's template.
type Kind struct {
	schema.GroupVersionKind
	// Contract is the Cluster API contract that the kind follows.
	Contract string
	// Spec and Status are the schemas of those two fields. If one is nil, the field may hold anything.
	Spec, Status *Schema
	// TemplateSpec is the schema of the template's spec.template.spec. If it is nil, Spec is used.
	TemplateSpec *Schema
}

// Build returns the CRD of the kind and that of its template. They share no memory with k.
func (k Kind) Build() (object, template *CRD) {
	object = k.newCRD(k.Kind, map[string]Schema{
		"spec":   orSchemaless(k.Spec),
		"status": orSchemaless(k.Status),
	})
	object.Spec.Versions[0].Subresources = &apiextensionsv1.CustomResourceSubresources{
		Status: &apiextensionsv1.CustomResourceSubresourceStatus{},
	}

	template = k.newCRD(k.Kind+TemplateSuffix, map[string]Schema{"spec": k.specOfTemplate()})
	return object.DeepCopy(), template.DeepCopy()
}

// specOfTemplate returns the schema of the template's spec, in the shape that the contracts require.
func (k Kind) specOfTemplate() Schema {
	innerSpec := k.TemplateSpec
	if innerSpec == nil {
		innerSpec = k.Spec
	}

	stringMap := Schema{
		Type:                 "object",
		AdditionalProperties: &apiextensionsv1.JSONSchemaPropsOrBool{Allows: true, Schema: &Schema{Type: "string"}},
	}
	metadata := Schema{Type: "object", Properties: map[string]Schema{"labels": stringMap, "annotations": stringMap}}
	template := Schema{Type: "object", Properties: map[string]Schema{"metadata": metadata, "spec": orSchemaless(innerSpec)}}
	return Schema{Type: "object", Required: []string{"template"}, Properties: map[string]Schema{"template": template}}
}

// newCRD returns a namespaced CRD with one version, whose objects have the given top-level fields.
func (k Kind) newCRD(kind string, fields map[string]Schema) *CRD {
	// Cluster API finds a CRD by computing its name from the group and the kind.
	name := contract.CalculateCRDName(k.Group, kind)

	properties := map[string]Schema{
		"apiVersion": {Type: "string"},
		"kind":       {Type: "string"},
		"metadata":   {Type: "object"},
	}
	maps.Copy(properties, fields)

	return &CRD{
		TypeMeta:   metav1.TypeMeta{APIVersion: apiextensionsv1.SchemeGroupVersion.String(), Kind: "CustomResourceDefinition"},
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{ContractLabel(k.Contract): k.Version}},
		Spec: apiextensionsv1.CustomResourceDefinitionSpec{
			Group: k.Group,
			Scope: apiextensionsv1.NamespaceScoped,
			Names: apiextensionsv1.CustomResourceDefinitionNames{
				Kind:       kind,
				ListKind:   kind + "List",
				Singular:   strings.ToLower(kind),
				Plural:     strings.TrimSuffix(name, "."+k.Group),
				Categories: []string{"cluster-api"},
			},
			Versions: []apiextensionsv1.CustomResourceDefinitionVersion{{
				Name:    k.Version,
				Served:  true,
				Storage: true,
				Schema:  &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: &Schema{Type: "object", Properties: properties}},
			}},
		},
	}
}

// orSchemaless returns the given schema or, for nil, that of an object that may hold anything.
func orSchemaless(given *Schema) Schema {
	if given == nil {
		return Schema{Type: "object", XPreserveUnknownFields: new(true)}
	}
	return *given
}

// HasValidNames reports whether a server takes the names in a CRD that Build has made.
func HasValidNames(definition *CRD) bool {
	isGroup := strings.Contains(definition.Spec.Group, ".") && len(validation.IsDNS1123Subdomain(definition.Name)) == 0
	kind := strings.ToLower(definition.Spec.Names.Kind)
	return isGroup && len(validation.IsDNS1035Label(kind)) == 0 && len(validation.IsDNS1035Label(definition.Spec.Versions[0].Name)) == 0
}
