package classcheck_test

import (
	"context"
	"fmt"
	"log"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/classcheck/classcheck"
	"github.com/classcheck/classcheck/test/builder"
)

// must stands for the error handling of a real test.
func must[T any](value T, err error) T {
	if err != nil {
		log.Panic(err)
	}
	return value
}

// apply runs one case on an Env of its own.
func apply(sources classcheck.Sources, options ...classcheck.Option) *classcheck.Topology {
	ctx := context.Background()
	env := must(classcheck.Start(ctx, classcheck.Options{}))
	defer env.Stop() //nolint:errcheck // Embedded servers always stop.
	return must(env.Apply(ctx, must(classcheck.Load(sources)), options...))
}

// acme is a small class with kubeadm, and a Cluster of it.
var acme = classcheck.Sources{Files: []string{"cmd/classcheck/testdata/acme"}}

func ExampleTopology_Into() {
	topology := apply(acme)

	var workers clusterv1.MachineDeployment
	if err := topology.Into("machineDeployment/apps", &workers); err != nil {
		log.Panic(err)
	}
	fmt.Println(workers.Spec.Template.Spec.Version)
	// Output: v1.34.1
}

func ExampleVariable_property() {
	topology := apply(acme, classcheck.Variable("auditLog.keepDays", 7))

	var cluster clusterv1.Cluster
	if err := topology.Into("cluster", &cluster); err != nil {
		log.Panic(err)
	}
	for _, variable := range cluster.Spec.Topology.Variables {
		if variable.Name == "auditLog" {
			fmt.Println(string(variable.Value.Raw))
		}
	}
	// Output: {"enabled":true,"keepDays":7}
}

func ExampleEditCluster() {
	topology := apply(acme, classcheck.EditCluster(func(cluster *clusterv1.Cluster) {
		cluster.Spec.Topology.Workers.MachineDeployments[0].Metadata.Labels = map[string]string{"team": "web"}
	}))

	fmt.Println(must(topology.Object("machineDeployment/apps")).GetLabels()["team"])
	// Output: web
}

func ExampleSources_allObjects() {
	kind := schema.GroupVersionKind{Group: "acme.example.com", Version: "v1", Kind: "Identity"}
	definition, _ := builder.CRDs(kind, builder.V1Beta2, builder.Schema{})
	identity := &unstructured.Unstructured{}
	identity.SetGroupVersionKind(kind)
	identity.SetName("admin")
	service := &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: "web"}}

	topology := apply(classcheck.Sources{Objects: []client.Object{definition, identity, service}, AllObjects: true})

	fmt.Println(topology.Roles())
	fmt.Println(topology.Warnings())
	// Output:
	// [other/Identity/admin]
	// [Service web: not applied: the input has no CRD for its kind]
}
