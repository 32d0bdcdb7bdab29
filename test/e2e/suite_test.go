// Package e2e checks what Cluster API makes of our classes. Run it with `make test-e2e`.
package e2e

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/classcheck/classcheck"
	"github.com/classcheck/classcheck/test/builder"
	"github.com/classcheck/classcheck/test/framework"
)

const kindConfig = "../../config/kind/e2e.yaml"

var (
	backend     = flag.String("e2e.backend", string(classcheck.Embedded), "embedded, envtest, existing or kind; the last two read E2E_KUBECONFIG")
	artifacts   = flag.String("e2e.artifacts-folder", "", "where logs and the resources of failed specs go")
	skipCleanup = flag.Bool("e2e.skip-resource-cleanup", false, "leave the namespaces and the kind cluster")
)

// The labels of specs that do not run everywhere.
var (
	// ownServer is for specs that need the trace, a hook in this process, or a CRD that differs from another spec's.
	ownServer = Label("own-server")
	// realControllers is for specs that need a management cluster.
	realControllers = Label("real-controllers")
)

// These are per process, so under `ginkgo -p` each has its own servers. All share one management cluster.
var (
	env        *classcheck.Env
	management framework.ManagementCluster
)

func onManagementCluster() bool { return *backend == "existing" || *backend == "kind" }

func TestE2E(t *testing.T) {
	RegisterFailHandler(Fail)
	config, _ := GinkgoConfiguration()
	left := realControllers
	if onManagementCluster() {
		left = ownServer
	}
	config.LabelFilter = fmt.Sprintf("!%s && (%s)", left[0], cmp.Or(config.LabelFilter, "!"+left[0]))
	RunSpecs(t, "classcheck on "+*backend, config)
}

var _ = SynchronizedBeforeSuite(func(ctx SpecContext) []byte {
	kubeconfig := os.Getenv("E2E_KUBECONFIG")
	if *backend == "kind" {
		input := framework.KindInput{ConfigPath: kindConfig, ArtifactFolder: *artifacts, Kubeconfig: kubeconfig, SkipCleanup: *skipCleanup}
		kubeconfig = framework.StartKind(ctx, input).ClusterProxy.GetKubeconfigPath()
	}
	return []byte(kubeconfig)
}, func(ctx SpecContext, kubeconfig []byte) {
	if !onManagementCluster() {
		env = start(ctx, classcheck.Options{Backend: classcheck.Backend(*backend)})
		return
	}
	management = framework.ManagementCluster{ClusterProxy: framework.ProxyFor(string(kubeconfig)), ArtifactFolder: *artifacts, SkipCleanup: *skipCleanup}
	env = management.Start(ctx, classcheck.Options{InstallCRDs: true})
})

var _ = AfterEach(func(ctx SpecContext) {
	if onManagementCluster() {
		management.AfterEach(ctx, env)
	}
})

func start(ctx SpecContext, options classcheck.Options) *classcheck.Env {
	GinkgoHelper()
	started, err := classcheck.Start(ctx, options)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(started.Stop)
	return started
}

func load(sources classcheck.Sources) *classcheck.Input {
	GinkgoHelper()
	input, err := classcheck.Load(sources)
	Expect(err).NotTo(HaveOccurred())
	return input
}

func built(builders ...builder.Builder) *classcheck.Input {
	GinkgoHelper()
	objects, err := builder.Objects(builders...)
	Expect(err).NotTo(HaveOccurred())
	return load(classcheck.Sources{Objects: objects})
}

func open(ctx SpecContext, input *classcheck.Input, options ...classcheck.Option) *classcheck.Case {
	GinkgoHelper()
	opened, err := env.Open(ctx, input, options...)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(opened.Close)
	return opened
}

func nameOf(topology *classcheck.Topology, role string) string {
	GinkgoHelper()
	object, err := topology.Object(role)
	Expect(err).NotTo(HaveOccurred())
	return object.GetName()
}

func namespaceOf(topology *classcheck.Topology) string {
	GinkgoHelper()
	cluster, err := topology.Object("cluster")
	Expect(err).NotTo(HaveOccurred())
	return cluster.GetNamespace()
}
