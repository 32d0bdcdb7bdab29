package classcheck_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/classcheck/classcheck"
)

func Example() {
	ctx := context.Background()
	input, err := classcheck.Load(classcheck.Sources{
		Files:    []string{"templates/clusterclass/clusterclass-ionos.yaml", "templates/clusterclass/cluster-template.yaml"},
		CRDs:     []string{"config/crd/ionos"},
		EnvFiles: []string{"templates/clusterclass/example.env"},
	})
	if err != nil {
		log.Panic(err)
	}
	env, err := classcheck.Start(ctx, classcheck.Options{})
	if err != nil {
		log.Panic(err)
	}
	defer env.Stop() //nolint:errcheck // Embedded servers always stop.

	topology, err := env.Apply(ctx, input, classcheck.Variable("workerNumCores", 8))
	if err != nil {
		log.Panic(err)
	}
	machines, err := topology.Object("machineDeployment/md-0/infrastructure")
	if err != nil {
		log.Panic(err)
	}
	cores, _, _ := unstructured.NestedInt64(machines.Object, "spec", "template", "spec", "numCores")
	fmt.Println(machines.GetKind(), cores)

	_, err = env.Apply(ctx, input, classcheck.Variable("workerNumCores", 0))
	if rejected, ok := errors.AsType[*classcheck.RejectedError](err); ok {
		fmt.Println(rejected.Stage, rejected.Problems[0].Field)
	}
	// Output:
	// IonosCloudMachineTemplate 8
	// admit spec.topology.variables[workerNumCores].value
}
