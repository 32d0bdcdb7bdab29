package pool

import (
	"encoding/base64"
	"os/exec"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// kubectl returns what the administrator's command prints.
func kubectl(input string, arguments ...string) string {
	GinkgoHelper()
	command := exec.CommandContext(ctx, filepath.Join(*assets, "kubectl"),
		append(arguments, "--kubeconfig", kubeconfig, "--cache-dir", filepath.Join(filepath.Dir(kubeconfig), "kubectl"))...)
	command.Stdin, command.Stderr = strings.NewReader(input), GinkgoWriter
	return string(must(command.Output()))
}

var _ = It("A job with the example's role needs only kubectl", func() {
	s := newSpace(nil)
	apply(s.Name, file("../../config/pool/examples/job-role.yaml"))
	kubectl("", "create", "rolebinding", "job", "--role", "claim-clusters", "--user", "job", "--namespace", s.Name)
	job := func(input string, arguments ...string) string {
		GinkgoHelper()
		return kubectl(input, append(arguments, "--as", "job", "--namespace", s.Name)...)
	}
	s.pool("size: 0, topology: " + bare)

	job(strings.Replace(file("../../config/pool/examples/ionos-claim.yaml"), "clusterPoolName: ionos", "clusterPoolName: ci", 1), "apply", "-f", "-")
	job("", "wait", "poolclaim/pull-123", "--for=condition=Ready", "--timeout=2m")
	secret := job("", "get", "poolclaim/pull-123", "-o", "jsonpath={.status.kubeconfigSecretName}")
	Expect(base64.StdEncoding.DecodeString(job("", "get", "secret", secret, "-o", "jsonpath={.data.value}"))).To(BeEquivalentTo(file(kubeconfig)))
	Expect(job("", "get", "poolclaims")).To(MatchRegexp(`pull-123 +ci .*` + strings.TrimSuffix(secret, "-kubeconfig")))
	GinkgoWriter.Print(kubectl("", "get", "poolclaims,clusterpools", "-o", "wide", "--namespace", s.Name))
	job("", "delete", "poolclaim/pull-123")
	Expect(s.clusters()).To(BeEmpty())
})
