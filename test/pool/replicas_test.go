package pool

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// A replica stands in for a Pod of the controller. It is the binary, run with the Deployment's arguments and service account.
type replica struct {
	process        *exec.Cmd
	metricsAddress string
}

// startReplica starts one more replica, and waits until the Deployment's probes pass.
func (m *management) startReplica() {
	deployment := &appsv1.Deployment{}
	Expect(m.client.Get(ctx, client.ObjectKey{Namespace: "classcheck-pool", Name: "classcheck-pool"}, deployment)).To(Succeed())
	container := deployment.Spec.Template.Spec.Containers[0]

	name := fmt.Sprint(m.name, "-replica-", len(m.replicas))
	ownKubeconfig := filepath.Join(filepath.Dir(m.kubeconfig), name)
	m.writeKubeconfigFor(deployment, ownKubeconfig)

	metricsAddress := freeAddress()
	healthAddress := freeAddress()
	arguments := []string{"--kubeconfig=" + ownKubeconfig, "--metrics-address=" + metricsAddress, "--health-address=" + healthAddress}
	for _, argument := range container.Args {
		arguments = append(arguments, strings.ReplaceAll(argument, "$(NAMESPACE)", deployment.Namespace))
	}

	log := must(os.Create(filepath.Join(*logs, name+".log")))
	process := exec.CommandContext(ctx, "../../bin/classcheck-pool", arguments...)
	process.Stderr = log
	Expect(process.Start()).To(Succeed())
	Expect(log.Close()).To(Succeed())
	m.replicas = append(m.replicas, &replica{process: process, metricsAddress: metricsAddress})

	for _, probe := range []*corev1.Probe{container.LivenessProbe, container.ReadinessProbe} {
		Eventually(fetch).WithArguments(healthAddress + probe.HTTPGet.Path).Should(Equal("ok"))
	}
}

// writeKubeconfigFor writes a kubeconfig with a token of the Deployment's service account.
func (m *management) writeKubeconfigFor(deployment *appsv1.Deployment, path string) {
	account := &corev1.ServiceAccount{
		ObjectMeta: metav1.ObjectMeta{Namespace: deployment.Namespace, Name: deployment.Spec.Template.Spec.ServiceAccountName},
	}
	request := &authenticationv1.TokenRequest{}
	Expect(m.client.SubResource("token").Create(ctx, account, request)).To(Succeed())

	content := must(clientcmd.LoadFromFile(m.kubeconfig))
	user := content.Contexts[content.CurrentContext].AuthInfo
	content.AuthInfos[user] = &clientcmdapi.AuthInfo{Token: request.Status.Token}
	Expect(clientcmd.WriteToFile(*content, path)).To(Succeed())
}

// kill ends the replica without giving it time to release its lease.
func (r *replica) kill() {
	_ = r.process.Process.Kill() // It may have been killed before.
	_ = r.process.Wait()
}

// leaders returns the running replicas whose metrics say that they lead.
func (m *management) leaders() []*replica {
	const leading = `leader_election_master_status{name="classcheck-pool"} 1`
	var found []*replica
	for _, r := range m.replicas {
		isRunning := r.process.ProcessState == nil
		if isRunning && strings.Contains(fetch(r.metricsAddress+"/metrics"), leading) {
			found = append(found, r)
		}
	}
	return found
}

// freeAddress returns a loopback address on which nothing listens.
func freeAddress() string {
	listener := must(new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0"))
	Expect(listener.Close()).To(Succeed())
	return listener.Addr().String()
}

// fetch returns the body of the answer to a GET, or the text of the error if there is no answer.
func fetch(address string) string {
	request := must(http.NewRequestWithContext(ctx, http.MethodGet, "http://"+address, nil))
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err.Error()
	}
	body := must(io.ReadAll(response.Body))
	Expect(response.Body.Close()).To(Succeed())
	return string(body)
}
