package builder_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/intstr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	upstream "sigs.k8s.io/cluster-api/util/test/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/classcheck/classcheck"
	. "github.com/classcheck/classcheck/matchers"
	"github.com/classcheck/classcheck/test/builder"
)

// The values that both builders get.
var (
	taints = []clusterv1.MachineTaint{{Key: "example.com/role", Value: "a", Effect: "NoSchedule", Propagation: "Always"}}
	gates  = []clusterv1.MachineReadinessGate{{ConditionType: "Warm", Polarity: "Positive"}}

	controlPlaneCheck     = clusterv1.ControlPlaneClassHealthCheck{Checks: clusterv1.ControlPlaneClassHealthCheckChecks{NodeStartupTimeoutSeconds: new(int32(100))}}
	workerCheck           = clusterv1.MachineDeploymentClassHealthCheck{Checks: clusterv1.MachineDeploymentClassHealthCheckChecks{NodeStartupTimeoutSeconds: new(int32(200))}}
	controlPlaneCheckIsOn = clusterv1.ControlPlaneTopologyHealthCheck{Enabled: new(true)}
	workerCheckIsOn       = clusterv1.MachineDeploymentTopologyHealthCheck{Enabled: new(true)}

	strategy = clusterv1.MachineDeploymentClassRolloutStrategy{
		Type:          "RollingUpdate",
		RollingUpdate: clusterv1.MachineDeploymentClassRolloutStrategyRollingUpdate{MaxSurge: new(intstr.FromInt32(2))},
	}
	network   = clusterv1.ClusterNetwork{ServiceDomain: "example.local", Pods: clusterv1.NetworkRanges{CIDRBlocks: []string{"10.1.0.0/16"}}}
	extension = clusterv1.ExternalPatchDefinition{GeneratePatchesExtension: "generate.disks", Settings: map[string]string{"bus": "nvme"}}
)

// statusMethods are the With… methods of Cluster API's builders that set no spec and no metadata.
var statusMethods = []string{"WithStatusVariables", "WithConditions"}

// calls has the arguments for each method of one of Cluster API's builders.
type calls map[string][]any

// withAll makes the calls on one of Cluster API's builders. It fails the test if the builder has a With… method that they lack.
func withAll[B any](t *testing.T, theirs B, arguments calls) B {
	t.Helper()
	value := reflect.ValueOf(theirs)
	for method := range value.Type().Methods() {
		_, isCalled := arguments[method.Name]
		if strings.HasPrefix(method.Name, "With") && !isCalled && !slices.Contains(statusMethods, method.Name) {
			t.Errorf("the test does not use %s of %T", method.Name, theirs)
		}
	}

	for name, given := range arguments {
		var values []reflect.Value
		for _, argument := range given {
			values = append(values, reflect.ValueOf(argument))
		}
		value.MethodByName(name).Call(values)
	}
	return theirs
}

// entry is a map with one label or annotation, whose key is also its value.
func entry(key string) map[string]string { return map[string]string{key: key} }

// cores is the variable of that name, as a Cluster sets it.
func cores(value string) clusterv1.ClusterVariable {
	return clusterv1.ClusterVariable{Name: "cores", Value: apiextensionsv1.JSON{Raw: []byte(value)}}
}

// ourFullClass uses every method for which Cluster API's builders of classes have one.
func ourFullClass(provider builder.Provider) builder.ClassBuilder {
	provider.InfrastructureCluster = provider.InfrastructureCluster.Named("cluster").Set("text", "cluster")
	provider.ControlPlane = provider.ControlPlane.Named("plane").Set("text", "plane")
	provider.ControlPlaneMachine = provider.ControlPlaneMachine.Named("plane").Set("text", "plane")

	worker := builder.WorkerClass("gpu").
		Machine(provider.Machine.Named("gpu").Set("text", "gpu")).Bootstrap(provider.Bootstrap.Named("gpu").Set("text", "gpu")).
		Label("wl", "wl").Annotation("wa", "wa").Naming("w-{{ .random }}").
		HealthCheck(workerCheck).ReadinessGate(gates...).Taint(taints...).FailureDomain("north").
		NodeDrainTimeout(11).NodeVolumeDetachTimeout(12).NodeDeletionTimeout(13).MinReadySeconds(14).
		RolloutStrategy(strategy).DeletionOrder("Oldest")
	pool := builder.PoolClass("burst").
		Machine(provider.MachinePool.Named("burst").Set("text", "burst")).Bootstrap(provider.Bootstrap.Named("burst").Set("text", "burst")).
		Label("pl", "pl").Annotation("pa", "pa").Naming("p-{{ .random }}").FailureDomains("east", "west").
		NodeDrainTimeout(21).NodeVolumeDetachTimeout(22).NodeDeletionTimeout(23).MinReadySeconds(24)

	return builder.Class("demo", provider).InNamespace("classes").Annotation("a", "a").
		KubernetesVersions("v1.33.0", "v1.34.0").InfrastructureNaming("i-{{ .random }}").
		ControlPlaneLabel("cl", "cl").ControlPlaneAnnotation("ca", "ca").ControlPlaneNaming("c-{{ .random }}").
		ControlPlaneHealthCheck(controlPlaneCheck).ControlPlaneReadinessGate(gates...).ControlPlaneTaint(taints...).
		ControlPlaneNodeDrainTimeout(1).ControlPlaneNodeVolumeDetachTimeout(2).ControlPlaneNodeDeletionTimeout(3).
		WorkerClass(worker).PoolClass(pool).
		Variable(builder.Integer("cores").Required()).
		Patch(builder.Patch("size").Description("Sets the cores.").EnabledIf("true").
			On(builder.WorkerMachines("gpu")).Add("/spec/template/spec/number", builder.FromVariable("cores"))).
		Patch(builder.ExternalPatch("disks", extension))
}

// ourFullCluster uses every method for which Cluster API's builders of topologies have one.
func ourFullCluster() builder.ClusterBuilder {
	return builder.Cluster("one", "demo").InNamespace("team").ClassNamespace("classes").
		Label("l", "l").Annotation("a", "a").Network(network).Version("v1.33.0").Variable("cores", 1).
		ControlPlaneReplicas(3).ControlPlaneOverride("cores", 2).ControlPlaneHealthCheck(controlPlaneCheckIsOn).
		Worker(builder.MachineDeployment("md-0", "gpu").Replicas(4).Annotation("ma", "ma").Override("cores", 3).HealthCheck(workerCheckIsOn)).
		Pool(builder.MachinePool("mp-0", "burst").Replicas(5).FailureDomains("east").Override("cores", 4))
}

// theirFullClass returns the class of ourFullClass and its templates, from Cluster API's builders.
func theirFullClass(t *testing.T, contract builder.Contract) []client.Object {
	t.Helper()
	text := func(value string) calls {
		return calls{"WithSpecFields": {map[string]any{"spec.template.spec.text": value}}}
	}
	cluster := withAll(t, upstream.InfrastructureClusterTemplate("classes", "cluster"), text("cluster")).Build()
	plane := withAll(t, upstream.ControlPlaneTemplate("classes", "plane"), text("plane")).Build()
	planeMachine := withAll(t, upstream.InfrastructureMachineTemplate("classes", "plane"), text("plane")).Build()
	machine := withAll(t, upstream.InfrastructureMachineTemplate("classes", "gpu"), text("gpu")).Build()
	poolMachine := withAll(t, upstream.InfrastructureMachinePoolTemplate("classes", "burst"), text("burst")).Build()
	bootstrap := withAll(t, upstream.BootstrapTemplate("classes", "gpu"), text("gpu")).Build()
	poolBootstrap := withAll(t, upstream.BootstrapTemplate("classes", "burst"), text("burst")).Build()

	var templates []client.Object
	for _, template := range []*unstructured.Unstructured{cluster, plane, planeMachine, machine, poolMachine, bootstrap, poolBootstrap} {
		// Their builders make templates only in v1beta2.
		template.SetAPIVersion(template.GroupVersionKind().Group + "/" + string(contract))
		templates = append(templates, template)
	}

	worker := withAll(t, upstream.MachineDeploymentClass("gpu"), calls{
		"WithInfrastructureTemplate":  {machine},
		"WithBootstrapTemplate":       {bootstrap},
		"WithLabels":                  {entry("wl")},
		"WithAnnotations":             {entry("wa")},
		"WithNaming":                  {&clusterv1.MachineDeploymentClassNamingSpec{Template: "w-{{ .random }}"}},
		"WithMachineHealthCheckClass": {workerCheck},
		"WithReadinessGates":          {gates},
		"WithTaints":                  {taints},
		"WithFailureDomain":           {"north"},
		"WithNodeDrainTimeout":        {new(int32(11))},
		"WithNodeVolumeDetachTimeout": {new(int32(12))},
		"WithNodeDeletionTimeout":     {new(int32(13))},
		"WithMinReadySeconds":         {new(int32(14))},
		"WithStrategy":                {strategy},
		"WithDeletionOrder":           {clusterv1.OldestMachineSetDeletionOrder},
	}).Build()
	pool := withAll(t, upstream.MachinePoolClass("burst"), calls{
		"WithInfrastructureTemplate":  {poolMachine},
		"WithBootstrapTemplate":       {poolBootstrap},
		"WithLabels":                  {entry("pl")},
		"WithAnnotations":             {entry("pa")},
		"WithNaming":                  {&clusterv1.MachinePoolClassNamingSpec{Template: "p-{{ .random }}"}},
		"WithFailureDomains":          {"east", "west"},
		"WithNodeDrainTimeout":        {new(int32(21))},
		"WithNodeVolumeDetachTimeout": {new(int32(22))},
		"WithNodeDeletionTimeout":     {new(int32(23))},
		"WithMinReadySeconds":         {new(int32(24))},
	}).Build()

	variable := clusterv1.ClusterClassVariable{Name: "cores", Required: new(true)}
	variable.Schema.OpenAPIV3Schema.Type = "integer"
	size := clusterv1.PatchDefinition{
		Selector:    clusterv1.PatchSelector{APIVersion: machine.GetAPIVersion(), Kind: machine.GetKind()},
		JSONPatches: []clusterv1.JSONPatch{{Op: "add", Path: "/spec/template/spec/number", ValueFrom: &clusterv1.JSONPatchValue{Variable: "cores"}}},
	}
	size.Selector.MatchResources.MachineDeploymentClass = &clusterv1.PatchSelectorMatchMachineDeploymentClass{Names: []string{"gpu"}}
	patches := []clusterv1.ClusterClassPatch{
		{Name: "size", Description: "Sets the cores.", EnabledIf: "true", Definitions: []clusterv1.PatchDefinition{size}},
		{Name: "disks", External: &extension},
	}

	class := withAll(t, upstream.ClusterClass("classes", "demo"), calls{
		"WithAnnotations":                               {entry("a")},
		"WithVersions":                                  {"v1.33.0", "v1.34.0"},
		"WithInfrastructureClusterTemplate":             {cluster},
		"WithInfraClusterNaming":                        {&clusterv1.InfrastructureClassNamingSpec{Template: "i-{{ .random }}"}},
		"WithControlPlaneTemplate":                      {plane},
		"WithControlPlaneInfrastructureMachineTemplate": {planeMachine},
		"WithControlPlaneMetadata":                      {entry("cl"), entry("ca")},
		"WithControlPlaneNaming":                        {&clusterv1.ControlPlaneClassNamingSpec{Template: "c-{{ .random }}"}},
		"WithControlPlaneMachineHealthCheck":            {controlPlaneCheck},
		"WithControlPlaneReadinessGates":                {gates},
		"WithControlPlaneTaints":                        {taints},
		"WithControlPlaneNodeDrainTimeout":              {new(int32(1))},
		"WithControlPlaneNodeVolumeDetachTimeout":       {new(int32(2))},
		"WithControlPlaneNodeDeletionTimeout":           {new(int32(3))},
		"WithWorkerMachineDeploymentClasses":            {*worker},
		"WithWorkerMachinePoolClasses":                  {*pool},
		"WithVariables":                                 {variable},
		"WithPatches":                                   {patches},
	}).Build()
	return append([]client.Object{class}, templates...)
}

// theirFullTopology returns the topology of ourFullCluster, from Cluster API's builders.
func theirFullTopology(t *testing.T) *clusterv1.Topology {
	t.Helper()
	worker := withAll(t, upstream.MachineDeploymentTopology("md-0"), calls{
		"WithClass":              {"gpu"},
		"WithReplicas":           {int32(4)},
		"WithAnnotations":        {entry("ma")},
		"WithVariables":          {cores("3")},
		"WithMachineHealthCheck": {workerCheckIsOn},
	}).Build()
	pool := withAll(t, upstream.MachinePoolTopology("mp-0"), calls{
		"WithClass":          {"burst"},
		"WithReplicas":       {int32(5)},
		"WithFailureDomains": {"east"},
		"WithVariables":      {cores("4")},
	}).Build()
	return withAll(t, upstream.ClusterTopology(), calls{
		"WithClass":                          {"demo"},
		"WithClassNamespace":                 {"classes"},
		"WithVersion":                        {"v1.33.0"},
		"WithVariables":                      {cores("1")},
		"WithControlPlaneReplicas":           {int32(3)},
		"WithControlPlaneVariables":          {cores("2")},
		"WithControlPlaneMachineHealthCheck": {controlPlaneCheckIsOn},
		"WithMachineDeployment":              {worker},
		"WithMachinePool":                    {pool},
	}).Build()
}

// Their builders leave the apiVersion and the kind of a typed object empty, so these tests set them.

func TestClassEqualsUpstreams(t *testing.T) {
	for _, contract := range contracts {
		t.Run(string(contract), func(t *testing.T) {
			theirs := theirFullClass(t, contract)
			theirs[0].GetObjectKind().SetGroupVersionKind(clusterv1.GroupVersion.WithKind("ClusterClass"))

			provider := builder.Generic(contract)
			provider.CRDs = nil
			NewWithT(t).Expect(builder.Objects(ourFullClass(provider))).To(BeComparableTo(theirs))
		})
	}
}

func TestClusterEqualsUpstreams(t *testing.T) {
	infrastructure := upstream.InfrastructureCluster("team", "infra").Build()
	plane := upstream.ControlPlane("team", "plane").Build()
	theirs := withAll(t, upstream.Cluster("team", "one"), calls{
		"WithLabels":                {entry("l")},
		"WithAnnotations":           {entry("a")},
		"WithClusterNetwork":        {network},
		"WithInfrastructureCluster": {infrastructure},
		"WithControlPlane":          {plane},
		"WithTopology":              {theirFullTopology(t)},
	}).Build()
	theirs.SetGroupVersionKind(clusterv1.GroupVersion.WithKind("Cluster"))

	ours := ourFullCluster().InfrastructureRef(referenceTo(infrastructure)).ControlPlaneRef(referenceTo(plane))
	NewWithT(t).Expect(ours.Build()).To(BeComparableTo(theirs))
}

func TestWhatUpstreamLeavesOutCanBeLeftOut(t *testing.T) {
	g := NewWithT(t)
	g.Expect(builder.PlainCluster("one").Build()).To(HaveField("Spec", upstream.Cluster("", "one").Build().Spec))

	cluster := builder.Cluster("one", "demo").
		Worker(builder.MachineDeployment("md-0", "gpu").UnsetReplicas()).
		Pool(builder.MachinePool("mp-0", "burst").UnsetReplicas())
	g.Expect(cluster.Build()).To(HaveField("Spec.Topology.Workers", clusterv1.WorkersTopology{
		MachineDeployments: []clusterv1.MachineDeploymentTopology{upstream.MachineDeploymentTopology("md-0").WithClass("gpu").Build()},
		MachinePools:       []clusterv1.MachinePoolTopology{upstream.MachinePoolTopology("mp-0").WithClass("burst").Build()},
	}))
}

// referenceTo returns the reference by which a Cluster names an object.
func referenceTo(object *unstructured.Unstructured) clusterv1.ContractVersionedObjectReference {
	return clusterv1.ContractVersionedObjectReference{APIGroup: object.GroupVersionKind().Group, Kind: object.GetKind(), Name: object.GetName()}
}

func TestUpstreamsGenericObjectsReconcileAsTheyAre(t *testing.T) {
	objects := append(theirFullClass(t, builder.V1Beta2),
		upstream.Cluster("team", "one").WithTopology(theirFullTopology(t)).Build(),
		upstream.GenericInfrastructureClusterCRD, upstream.GenericInfrastructureClusterTemplateCRD,
		upstream.GenericControlPlaneCRD, upstream.GenericControlPlaneTemplateCRD,
		upstream.GenericInfrastructureMachineCRD, upstream.GenericInfrastructureMachineTemplateCRD,
		upstream.GenericInfrastructureMachinePoolCRD, upstream.GenericInfrastructureMachinePoolTemplateCRD,
		upstream.GenericBootstrapConfigCRD, upstream.GenericBootstrapConfigTemplateCRD)

	NewWithT(t).Expect(open(t, classcheck.Sources{Objects: objects, SkipExternalPatches: true}).Topology()).To(And(
		HaveObject("controlPlane", HavePath("spec.machineTemplate.spec.deletion.nodeDrainTimeoutSeconds", 1)),
		HaveObject("machineDeployment/md-0/infrastructure", HavePath("spec.template.spec.number", 3)),
		HaveObject("machinePool/mp-0/infrastructure", HavePath("spec.text", "burst"))))
}

func TestUpstreamsTypedObjectsReconcileAsTheyAre(t *testing.T) {
	foo := map[string]any{"spec.template.spec.foo": "given"}
	cluster := upstream.TestInfrastructureClusterTemplate("team", "cluster").WithSpecFields(foo).Build()
	plane := upstream.TestControlPlaneTemplate("team", "plane").WithSpecFields(foo).Build()
	machine := upstream.TestInfrastructureMachineTemplate("team", "machine").WithSpecFields(foo).Build()
	pool := upstream.TestInfrastructureMachinePoolTemplate("team", "pool").WithSpecFields(foo).Build()
	bootstrap := upstream.TestBootstrapTemplate("team", "bootstrap").WithSpecFields(foo).Build()
	class := upstream.ClusterClass("team", "demo").
		WithInfrastructureClusterTemplate(cluster).
		WithControlPlaneTemplate(plane).
		WithControlPlaneInfrastructureMachineTemplate(machine).
		WithWorkerMachineDeploymentClasses(*upstream.MachineDeploymentClass("general").WithInfrastructureTemplate(machine).WithBootstrapTemplate(bootstrap).Build()).
		WithWorkerMachinePoolClasses(*upstream.MachinePoolClass("burst").WithInfrastructureTemplate(pool).WithBootstrapTemplate(bootstrap).Build()).
		Build()
	topology := upstream.ClusterTopology().WithClass("demo").WithVersion("v1.34.1").WithControlPlaneReplicas(1).
		WithMachineDeployment(upstream.MachineDeploymentTopology("md-0").WithClass("general").Build()).
		WithMachinePool(upstream.MachinePoolTopology("mp-0").WithClass("burst").Build()).
		Build()
	objects := []client.Object{
		class, cluster, plane, machine, pool, bootstrap, upstream.Cluster("team", "one").WithTopology(topology).Build(),
		upstream.TestInfrastructureClusterCRD, upstream.TestInfrastructureClusterTemplateCRD,
		upstream.TestControlPlaneCRD, upstream.TestControlPlaneTemplateCRD,
		upstream.TestInfrastructureMachineCRD, upstream.TestInfrastructureMachineTemplateCRD,
		upstream.TestInfrastructureMachinePoolCRD, upstream.TestInfrastructureMachinePoolTemplateCRD,
		upstream.TestBootstrapConfigCRD, upstream.TestBootstrapConfigTemplateCRD,
	}

	NewWithT(t).Expect(open(t, classcheck.Sources{Objects: objects}).Topology()).To(And(
		HaveObject("controlPlane", HavePath("spec.foo", "given")),
		HaveObject("machineDeployment/md-0/bootstrap", HavePath("spec.template.spec.foo", "given")),
		HaveObject("machinePool/mp-0/infrastructure", HavePath("spec.foo", "given"))))
}
