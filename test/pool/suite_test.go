// Package pool tries classcheck-pool beside Cluster API's stock managers. Run it with `make test-pool`.
package pool

import (
	"context"
	"errors"
	"flag"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/kubernetes/scheme"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	poolv1 "github.com/classcheck/classcheck/pool/api/v1alpha1"
)

var (
	assets = flag.String("pool.assets", "", "the folder that has kubectl")
	logs   = flag.String("pool.logs", "", "where the replicas' logs go")
	ocm    = flag.String("pool.ocm", "", "the folder of the module open-cluster-management.io/api")
)

var (
	// ctx outlives the specs, as the provider and the replicas do.
	ctx = context.Background()
	// primary is the management cluster on which the specs run.
	primary *management
	// admin is primary's client.
	admin client.WithWatch
)

func TestPool(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(2 * time.Minute)
	SetDefaultEventuallyPollingInterval(200 * time.Millisecond)
	SetDefaultConsistentlyDuration(2 * time.Second)
	SetDefaultConsistentlyPollingInterval(200 * time.Millisecond)
	RunSpecs(t, "classcheck-pool")
}

var _ = BeforeSuite(func() {
	ctrl.SetLogger(GinkgoLogr)
	kinds := runtime.NewSchemeBuilder(apiextensionsv1.AddToScheme, clusterv1.AddToScheme, poolv1.AddToScheme)
	Expect(kinds.AddToScheme(scheme.Scheme)).To(Succeed())

	primary = setUpManagement("primary", os.Getenv("E2E_KUBECONFIG"))
	admin = primary.client
	primary.installCRDs("../../config/crd/ionos")
	primary.startReplica()
	primary.startReplica()
})

// must returns the value, and fails the spec if there is an error.
func must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}

// create makes the objects of some YAML as strictly as kubectl, in a namespace if one is given.
func create(namespace, text string) ([]client.Object, error) {
	var objects []client.Object
	decoder := yaml.NewYAMLToJSONDecoder(strings.NewReader(text))
	for {
		object := &unstructured.Unstructured{}
		err := decoder.Decode(object)
		if errors.Is(err, io.EOF) {
			return objects, nil
		}
		if err != nil {
			return nil, err
		}

		if namespace != "" {
			object.SetNamespace(namespace)
		}
		if err := admin.Create(ctx, object, client.FieldValidation("Strict")); err != nil {
			return nil, err
		}
		objects = append(objects, object)
	}
}

// mustCreate is like create, but fails the spec if there is an error.
func mustCreate(namespace, text string) []client.Object {
	GinkgoHelper()
	return must(create(namespace, text))
}

// readFile returns the content of a file.
func readFile(path string) string {
	GinkgoHelper()
	return string(must(os.ReadFile(path)))
}
