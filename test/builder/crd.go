// Package builder makes CRDs, templates, ClusterClasses and Clusters for tests.
//
//	class := builder.Class("demo", builder.Typed(builder.V1Beta2)).
//		Worker("general").
//		Variable(builder.Integer("cores").Default(2)).
//		Patch(builder.Patch("sizing").On(builder.WorkerMachines("general")).
//			Add("/spec/template/spec/number", builder.FromVariable("cores")))
//	objects, err := builder.Objects(class, builder.Cluster("one", "demo").MachineDeployment("md-0", "general"))
//
// A builder is a value: each method returns a changed copy, and each Build returns
// new objects that share nothing with the builder or with each other.
//
// The methods return no errors. Build and [Objects] report every mistake, with the call that made it.
// Edit reaches the fields that have no method, and can make an object that is faulty on purpose.
package builder

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/classcheck/classcheck/internal/input/crd"
)

//go:generate go run ./generate ../../config/crd

// A Contract is a version of the rules that Cluster API sets for providers' kinds.
type Contract string

// The contracts that Cluster API accepts.
const (
	V1Beta1 Contract = crd.ContractV1Beta1
	V1Beta2 Contract = crd.ContractV1Beta2
)

// Schema describes a kind. A part that is nil takes any fields.
type Schema struct {
	Spec, Status *apiextensionsv1.JSONSchemaProps
	// TemplateSpec describes the template's spec.template.spec. If it is nil, Spec does.
	TemplateSpec *apiextensionsv1.JSONSchemaProps
}

// CRDs returns the CRD of a kind and that of its template, labelled for the contract.
func CRDs(kind schema.GroupVersionKind, contract Contract, fields Schema) (object, template *apiextensionsv1.CustomResourceDefinition) {
	return crd.Kind{
		GroupVersionKind: kind,
		Contract:         string(contract),
		Spec:             fields.Spec,
		Status:           fields.Status,
		TemplateSpec:     fields.TemplateSpec,
	}.Build()
}
