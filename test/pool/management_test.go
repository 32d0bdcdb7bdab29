package pool

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

// A management is one of the management clusters that `make test-pool` starts.
type management struct {
	// name starts the names of the replicas' logs.
	name string
	// kubeconfig is the path of the administrator's kubeconfig.
	kubeconfig string
	config     *rest.Config
	// client may do anything.
	client client.WithWatch
	// replicas are all that were started, including those that have been killed.
	replicas []*replica
}

// setUpManagement installs the pool's manifests and the test provider on a management cluster. It starts
// no replica. The provider and all replicas are stopped when the Ginkgo node that calls it is cleaned up.
func setUpManagement(name, kubeconfig string) *management {
	GinkgoHelper()
	Expect(kubeconfig).NotTo(BeEmpty(), "make test-pool starts the clusters for these specs")
	m := &management{name: name, kubeconfig: kubeconfig}
	m.config = must(clientcmd.BuildConfigFromFlags("", kubeconfig))
	m.config.QPS = -1 // No rate limit.
	m.client = must(client.NewWithWatch(m.config, client.Options{}))

	m.kubectl("", "apply", "-k", "../../config/pool")
	m.kubectl("", "wait", "--filename", "../../config/pool/crd", "--for=condition=Established")
	m.installCRDs("../../config/crd/typed")

	DeferCleanup(m.playProvider())
	DeferCleanup(func() {
		for _, r := range m.replicas {
			r.kill()
		}
	})
	return m
}

// installCRDs installs the CRDs in some folders, and waits until they are served.
func (m *management) installCRDs(paths ...string) {
	GinkgoHelper()
	must(envtest.InstallCRDs(m.config, envtest.CRDInstallOptions{Paths: paths, ErrorIfPathMissing: true, MaxTime: time.Minute}))
}
