// Package e2e checks what Cluster API makes of our classes. Run it with `make test-e2e`.
package e2e

import (
	"flag"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/classcheck/classcheck"
	"github.com/classcheck/classcheck/test/builder"
)

var backend = flag.String("e2e.backend", string(classcheck.Embedded), "embedded or envtest")

// env is per process, so under `ginkgo -p` each has its own servers.
var env *classcheck.Env

func TestE2E(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "classcheck on "+*backend)
}

var _ = BeforeSuite(func(ctx SpecContext) {
	var err error
	env, err = classcheck.Start(ctx, classcheck.Options{Backend: classcheck.Backend(*backend)})
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(env.Stop)
})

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
