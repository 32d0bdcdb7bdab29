//go:build unix

package e2e

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"syscall"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/rand"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/classcheck/classcheck"
	. "github.com/classcheck/classcheck/matchers"
	"github.com/classcheck/classcheck/test/builder"
	"github.com/classcheck/classcheck/test/framework"
)

var _ = Describe("On a management cluster", realControllers, func() {
	class := demoClass(builder.Typed(builder.V1Beta2))
	// startOwnEnv starts an Env that deletes a case as soon as it is closed. The shared Env waits for the end of the spec.
	startOwnEnv := func(ctx SpecContext, options classcheck.Options) *classcheck.Env {
		options.Backend = classcheck.Existing
		options.RESTConfig = management.ClusterProxy.GetRESTConfig()
		return start(ctx, options)
	}

	It("a case has a namespace of its own, in which no Secret of the input is", func(ctx SpecContext) {
		namespace := namespaceOf(open(ctx, ionos("cluster-template.yaml")).Topology())
		Expect(namespace).To(HavePrefix("classcheck-"))
		err := management.ClusterProxy.GetClient().Get(ctx, client.ObjectKey{Namespace: namespace, Name: "demo-credentials"}, &corev1.Secret{})
		Expect(err).To(Satisfy(apierrors.IsNotFound))
	})

	It("a class in another namespace moves too", func(ctx SpecContext) {
		input := built(class.InNamespace("classes"), demoCluster.InNamespace("classes"))
		topology, err := env.Apply(ctx, input, merging(`{"metadata": {"namespace": "team"}, "spec": {"topology": {"classRef": {"namespace": "classes"}}}}`))
		Expect(topology, err).To(HaveObject("cluster", HavePath("spec.topology.classRef.namespace", And(HavePrefix("classcheck-"), Not(Equal(namespaceOf(topology)))))))
	})

	DescribeTable("a refusal comes with the controller's own cause for",
		func(ctx SpecContext, patch builder.PatchBuilder, stage classcheck.Stage, cause string) {
			_, err := env.Apply(ctx, built(class.Patch(patch), demoCluster))
			Expect(err).To(BeRejected(stage, cause))
		},
		Entry("a worker that cannot be created", builder.Patch("gold").On(builder.WorkerMachines("general")).Add("/spec/template/spec/tier", "gold"),
			classcheck.StageReconcile, `Unsupported value: "gold"`),
		Entry("a patch that does not apply", builder.Patch("deep").On(builder.ControlPlane()).Add("/spec/template/spec/nested/a", 1),
			classcheck.StageReconcile, `failed to apply patches for patch "deep"`))

	DescribeTable("a time-out says what the controller waits for, after", func(ctx SpecContext, change classcheck.Option, cause string) {
		withShortTimeout := startOwnEnv(ctx, classcheck.Options{InstallCRDs: true, Timeout: 40 * time.Second})
		running, err := withShortTimeout.Open(ctx, ionos("cluster-template.yaml"))
		Expect(err).NotTo(HaveOccurred())
		// The real kubeadm provider has no machine to report.
		_, err = running.Update(ctx, change)
		Expect(err).To(beUnjudged("at the time-out of 40s", cause))
	},
		Entry("a worker", classcheck.AddWorker("machineDeployment/more", "worker", 1), "creation deferred"),
		Entry("an upgrade", classcheck.Version("v1.35.0"), "control plane is currently provisioning"))

	It("a Cluster that no longer fits its class is deleted all the same", func(ctx SpecContext) {
		running, err := startOwnEnv(ctx, classcheck.Options{InstallCRDs: true}).Open(ctx, built(class, demoCluster))
		Expect(err).NotTo(HaveOccurred())
		namespace := client.ObjectKey{Name: namespaceOf(running.Topology())}
		_, err = running.Update(ctx, classcheck.Classes(built(class.Variable(builder.String("zone").Required()))))
		Expect(err).To(BeRejected(classcheck.StageReconcile, `required variable "zone"`))
		running.Close()
		Eventually(ctx, management.ClusterProxy.GetClient().Get).WithArguments(namespace, &corev1.Namespace{}).
			WithTimeout(3 * time.Minute).WithPolling(time.Second).Should(Satisfy(apierrors.IsNotFound))
	})

	It("no CRD is installed unless that is asked for", func(ctx SpecContext) {
		_, err := startOwnEnv(ctx, classcheck.Options{}).Apply(ctx, diskClass(newDisks, "giB", nil))
		Expect(err).To(beUnjudged("the cluster has no CRD for", "Options.InstallCRDs"))
	})

	Describe("the command", Ordered, ContinueOnFailure, func() {
		const (
			folder       = "../../templates/clusterclass/"
			classFile    = folder + "clusterclass-ionos.yaml"
			templateFile = folder + "cluster-template.yaml"
		)
		var program string
		BeforeAll(func() {
			var err error
			program, err = gexec.Build("github.com/classcheck/classcheck/cmd/classcheck")
			Expect(err).NotTo(HaveOccurred())
			DeferCleanup(gexec.CleanupBuildArtifacts)
		})

		// launch starts the command against the cluster. It has a process group of its own, as under a shell.
		launch := func(ctx SpecContext, arguments ...string) *gexec.Session {
			arguments = append(arguments, "--backend", "existing", "--kubeconfig", management.ClusterProxy.GetKubeconfigPath(), "--install-crds")
			command := exec.CommandContext(ctx, program, arguments...)
			command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
			session, err := gexec.Start(command, GinkgoWriter, GinkgoWriter)
			Expect(err).NotTo(HaveOccurred())
			return session
		}
		commonFlags := func(clusterName string) []string {
			return []string{"--crds", "../../config/crd/ionos", "--env-file", folder + "example.env", "--env", "CLUSTER_NAME=" + clusterName}
		}

		It("prints the input's namespace, and keeps its own if asked to", func(ctx SpecContext) {
			arguments := append([]string{"render", "-f", classFile, "-f", templateFile, "--keep-namespaces"}, commonFlags("kept")...)
			session := launch(ctx, arguments...).Wait(2 * time.Minute)
			Expect(session).To(gexec.Exit(0))
			Expect(string(session.Out.Contents())).To(And(ContainSubstring("namespace: default"), Not(ContainSubstring("classcheck-"))))
			name := regexp.MustCompile(`kept the namespaces (classcheck-\w+);`).FindSubmatch(session.Err.Contents())
			Expect(name).To(HaveLen(2))

			cluster := &clusterv1.Cluster{}
			objects := management.ClusterProxy.GetClient()
			Expect(objects.Get(ctx, client.ObjectKey{Namespace: string(name[1]), Name: "kept"}, cluster)).To(Succeed())
			Expect(objects.Delete(ctx, cluster)).To(Succeed())
			Expect(objects.Delete(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: cluster.Namespace}})).To(Succeed())
		})

		// startStuckDiff starts a diff whose new worker waits for machines that never come. It returns once the Cluster has a finalizer.
		startStuckDiff := func(ctx SpecContext) (*gexec.Session, *clusterv1.Cluster) {
			template, err := os.ReadFile(templateFile)
			Expect(err).NotTo(HaveOccurred())
			changed := bytes.ReplaceAll(template, []byte("name: md-0"), []byte("name: md-1"))
			changedFile := filepath.Join(GinkgoT().TempDir(), "more.yaml")
			Expect(os.WriteFile(changedFile, changed, 0o600)).To(Succeed())

			name := "interrupted-" + rand.String(5)
			arguments := []string{"diff", "--base", templateFile, "--base", classFile, "-f", classFile, "-f", changedFile}
			session := launch(ctx, append(arguments, commonFlags(name)...)...)

			var clusters clusterv1.ClusterList
			Eventually(ctx, func() ([]clusterv1.Cluster, error) {
				err := management.ClusterProxy.GetClient().List(ctx, &clusters, client.MatchingFields{"metadata.name": name})
				return clusters.Items, err
			}).WithTimeout(time.Minute).Should(ConsistOf(HaveField("Finalizers", Not(BeEmpty()))))
			return session, &clusters.Items[0]
		}
		change := func(ctx SpecContext, cluster *clusterv1.Cluster, patch string) {
			Expect(management.ClusterProxy.GetClient().Patch(ctx, cluster, client.RawPatch(types.MergePatchType, []byte(patch)))).To(Succeed())
		}

		DescribeTable("leaves no namespace and no process",
			func(ctx SpecContext, signal syscall.Signal, patch string) {
				session, cluster := startStuckDiff(ctx)
				change(ctx, cluster, patch)
				Expect(syscall.Kill(-session.Command.Process.Pid, signal)).To(Succeed())

				Expect(session.Wait(2 * time.Minute)).To(gexec.Exit(2))
				Expect(session.Err).To(gbytes.Say("interrupted"))
				Expect(management.ClusterProxy.GetClient().Get(ctx, client.ObjectKey{Name: cluster.Namespace}, &corev1.Namespace{})).To(Satisfy(apierrors.IsNotFound))
				Expect(syscall.Kill(-session.Command.Process.Pid, 0)).To(MatchError(syscall.ESRCH), fmt.Sprint("a process is left in group ", session.Command.Process.Pid))
			},
			Entry("after Ctrl-C, even of a paused Cluster", syscall.SIGINT,
				`{"metadata": {"annotations": {"cluster.x-k8s.io/paused": ""}}, "spec": {"paused": true}}`),
			Entry("when its terminal goes", syscall.SIGHUP, `{}`))

		It("names the namespace that it leaves after a second Ctrl-C", func(ctx SpecContext) {
			session, cluster := startStuckDiff(ctx)
			change(ctx, cluster, `{"metadata": {"finalizers": ["classcheck.dev/test"]}}`)
			Expect(syscall.Kill(-session.Command.Process.Pid, syscall.SIGINT)).To(Succeed())
			Eventually(session.Err).WithTimeout(time.Minute).Should(gbytes.Say("waiting until the namespaces " + cluster.Namespace + " are gone"))
			Eventually(func() *gexec.Session {
				_ = syscall.Kill(-session.Command.Process.Pid, syscall.SIGINT) // One that comes too soon counts as a copy of the first.
				return session
			}).WithTimeout(time.Minute).WithPolling(time.Second).Should(gexec.Exit(2))
			Expect(session.Err).To(gbytes.Say("left the namespaces " + cluster.Namespace))

			change(ctx, cluster, `{"metadata": {"finalizers": null}}`)
			Expect(management.ClusterProxy.GetClient().Delete(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: cluster.Namespace}})).To(Succeed())
		})
	})

	framework.DescribeSuites(framework.SuitesInput{
		Paths: []string{"testdata/existing.test.yaml"}, Options: classcheck.Options{InstallCRDs: true},
		ManagementCluster: func() framework.ManagementCluster { return management },
	})
})
