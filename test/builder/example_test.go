package builder_test

import (
	"fmt"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/classcheck/classcheck/test/builder"
)

// A worker class can have settings and templates of its own. Edit reaches a field that has no method.
func ExampleWorkerClass() {
	provider := builder.Typed(builder.V1Beta2)
	gpu := builder.WorkerClass("gpu").
		Machine(provider.Machine.Named("large").Set("number", 16)).
		Taint(clusterv1.MachineTaint{Key: "gpu", Effect: "NoSchedule", Propagation: "Always"}).
		NodeDrainTimeout(300)

	class, err := builder.Class("demo", provider).Worker("general").WorkerClass(gpu).
		Edit(func(class *clusterv1.ClusterClass) {
			class.Spec.AvailabilityGates = []clusterv1.ClusterAvailabilityGate{{ConditionType: "DriversReady"}}
		}).
		Build()
	if err != nil {
		fmt.Println(err)
		return
	}

	for _, worker := range class.Spec.Workers.MachineDeployments {
		fmt.Println(worker.Class, worker.Infrastructure.TemplateRef.Name, len(worker.Taints))
	}
	fmt.Println(class.Spec.AvailabilityGates[0].ConditionType)
	// Output:
	// general testinfrastructuremachine 0
	// gpu large 1
	// DriversReady
}

// Each mistake is a line of the error, and names the call that made it.
func ExampleObjects_mistakes() {
	class := builder.Class("demo", builder.Typed(builder.V1Beta2)).
		Worker("general").
		Variable(builder.String("zone").Between(1, 3)).
		Patch(builder.Patch("audit").EnabledIf(".audit").On(builder.WorkerMachines("gpu")).Add("/spec/template/spec/flag", true))

	_, err := builder.Objects(class)
	fmt.Println(err)
	// Output:
	// building ClusterClass demo: variable zone: Between(1, 3): only a number has bounds, and the variable is of type string
	// building ClusterClass demo: patch audit: EnabledIf(".audit"): without {{ }} it is plain text, and never true
	// building ClusterClass demo: patch audit: On(WorkerMachines("gpu")): no MachineDeployment class matches; the class has general
}
