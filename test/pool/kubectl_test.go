package pool

import (
	"encoding/base64"
	"os/exec"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// kubectl runs kubectl as the administrator, with input on its standard input, and returns what it prints.
func (m *management) kubectl(input string, arguments ...string) string {
	GinkgoHelper()
	cache := filepath.Join(filepath.Dir(m.kubeconfig), "kubectl")
	arguments = append(arguments, "--kubeconfig", m.kubeconfig, "--cache-dir", cache)
	command := exec.CommandContext(ctx, filepath.Join(*assets, "kubectl"), arguments...)
	command.Stdin = strings.NewReader(input)
	command.Stderr = GinkgoWriter
	return string(must(command.Output()))
}

var _ = It("A job with the example's role needs only kubectl", func() {
	ns := newTestNamespace(nil)
	mustCreate(ns.Name, readFile("../../config/pool/examples/job-role.yaml"))
	primary.kubectl("", "create", "rolebinding", "job", "--role", "claim-clusters", "--user", "job", "--namespace", ns.Name)
	job := func(input string, arguments ...string) string {
		GinkgoHelper()
		return primary.kubectl(input, append(arguments, "--as", "job", "--namespace", ns.Name)...)
	}
	ns.createPool("size: 0, topology: " + minimalTopology)

	claim := strings.Replace(readFile("../../config/pool/examples/ionos-claim.yaml"), "clusterPoolName: ionos", "clusterPoolName: ci", 1)
	job(claim, "apply", "-f", "-")
	job("", "wait", "poolclaim/pull-123", "--for=condition=Ready", "--timeout=2m")

	secret := job("", "get", "poolclaim/pull-123", "-o", "jsonpath={.status.kubeconfigSecretName}")
	encoded := job("", "get", "secret", secret, "-o", "jsonpath={.data.value}")
	Expect(base64.StdEncoding.DecodeString(encoded)).To(BeEquivalentTo(readFile(primary.kubeconfig)))
	Expect(job("", "get", "poolclaims")).To(MatchRegexp(`pull-123 +ci .*` + strings.TrimSuffix(secret, "-kubeconfig")))
	GinkgoWriter.Print(primary.kubectl("", "get", "poolclaims,clusterpools", "-o", "wide", "--namespace", ns.Name))

	job("", "delete", "poolclaim/pull-123")
	Expect(ns.clusters()).To(BeEmpty())
})
