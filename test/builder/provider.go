package builder

import (
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/classcheck/classcheck/internal/input/crd"
)

const (
	infrastructureGroup = "infrastructure.cluster.x-k8s.io"
	controlPlaneGroup   = "controlplane.cluster.x-k8s.io"
	bootstrapGroup      = "bootstrap.cluster.x-k8s.io"
)

// The kinds of [Generic], which take any fields.
const (
	GenericInfrastructureCluster             = "GenericInfrastructureCluster"
	GenericInfrastructureClusterTemplate     = "GenericInfrastructureClusterTemplate"
	GenericControlPlane                      = "GenericControlPlane"
	GenericControlPlaneTemplate              = "GenericControlPlaneTemplate"
	GenericInfrastructureMachine             = "GenericInfrastructureMachine"
	GenericInfrastructureMachineTemplate     = "GenericInfrastructureMachineTemplate"
	GenericInfrastructureMachinePool         = "GenericInfrastructureMachinePool"
	GenericInfrastructureMachinePoolTemplate = "GenericInfrastructureMachinePoolTemplate"
	GenericBootstrapConfig                   = "GenericBootstrapConfig"
	GenericBootstrapConfigTemplate           = "GenericBootstrapConfigTemplate"
)

// The kinds of [Typed], which have schemas.
const (
	TestInfrastructureCluster             = "TestInfrastructureCluster"
	TestInfrastructureClusterTemplate     = "TestInfrastructureClusterTemplate"
	TestControlPlane                      = "TestControlPlane"
	TestControlPlaneTemplate              = "TestControlPlaneTemplate"
	TestInfrastructureMachine             = "TestInfrastructureMachine"
	TestInfrastructureMachineTemplate     = "TestInfrastructureMachineTemplate"
	TestInfrastructureMachinePool         = "TestInfrastructureMachinePool"
	TestInfrastructureMachinePoolTemplate = "TestInfrastructureMachinePoolTemplate"
	TestBootstrapConfig                   = "TestBootstrapConfig"
	TestBootstrapConfigTemplate           = "TestBootstrapConfigTemplate"
)

// A Provider has a template for each part of a class, and their CRDs. Replace a
// template to give it fields. A class leaves out the machines of its control
// plane if ControlPlaneMachine is the zero value.
type Provider struct {
	InfrastructureCluster TemplateBuilder
	ControlPlane          TemplateBuilder
	ControlPlaneMachine   TemplateBuilder
	Machine               TemplateBuilder
	MachinePool           TemplateBuilder
	Bootstrap             TemplateBuilder
	CRDs                  []*apiextensionsv1.CustomResourceDefinition
}

// Generic is a provider whose kinds take any fields. Its API version is the contract's name.
func Generic(contract Contract) Provider {
	kinds := providerKinds{
		cluster:      GenericInfrastructureCluster,
		controlPlane: GenericControlPlane,
		machine:      GenericInfrastructureMachine,
		pool:         GenericInfrastructureMachinePool,
		bootstrap:    GenericBootstrapConfig,
	}
	return newProvider(contract, kinds, nil)
}

// Typed is a provider whose kinds have the contract's fields and these for tests:
//
//	text    a string
//	number  an integer
//	flag    a boolean
//	words   a list of strings, which server-side apply replaces as a whole
//	pairs   a list of {name, value}, which it merges by name
//	tier    "basic", the default, or "premium"
//	nested  a map of maps of maps of strings
//
// Its API version is the contract's name.
func Typed(contract Contract) Provider {
	kinds := providerKinds{
		cluster:      TestInfrastructureCluster,
		controlPlane: TestControlPlane,
		machine:      TestInfrastructureMachine,
		pool:         TestInfrastructureMachinePool,
		bootstrap:    TestBootstrapConfig,
	}
	provider := newProvider(contract, kinds, typedSchemas(contract))
	for _, definition := range provider.CRDs {
		if definition.Spec.Names.Kind == TestInfrastructureMachineTemplate {
			addCapacityStatus(definition)
		}
	}
	return provider
}

// providerKinds names a provider's kinds, without the suffix of their templates.
type providerKinds struct {
	cluster, controlPlane, machine, pool, bootstrap string
}

// newProvider makes the CRDs and an empty template for each kind. A kind that schemas lacks takes any fields.
func newProvider(contract Contract, kinds providerKinds, schemas map[string]Schema) Provider {
	var p Provider
	addKind := func(group, kind string) TemplateBuilder {
		version := schema.GroupVersion{Group: group, Version: string(contract)}
		objectCRD, templateCRD := CRDs(version.WithKind(kind), contract, schemas[kind])
		p.CRDs = append(p.CRDs, objectCRD, templateCRD)
		return Template(version.String(), kind+crd.TemplateSuffix, strings.ToLower(kind))
	}

	p.InfrastructureCluster = addKind(infrastructureGroup, kinds.cluster)
	p.ControlPlane = addKind(controlPlaneGroup, kinds.controlPlane)
	p.Machine = addKind(infrastructureGroup, kinds.machine)
	p.MachinePool = addKind(infrastructureGroup, kinds.pool)
	p.Bootstrap = addKind(bootstrapGroup, kinds.bootstrap)
	p.ControlPlaneMachine = p.Machine.Named("control-plane")
	return p
}
