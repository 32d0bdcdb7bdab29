package pool

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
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

// A replica stands in for a Pod: the binary, with the Deployment's arguments and service account.
type replica struct {
	process *exec.Cmd
	metrics string
}

var replicas []*replica

func startReplica() {
	deployment := &appsv1.Deployment{}
	Expect(admin.Get(ctx, client.ObjectKey{Namespace: "classcheck-pool", Name: "classcheck-pool"}, deployment)).To(Succeed())
	pod, token := deployment.Spec.Template.Spec, &authenticationv1.TokenRequest{}
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: deployment.Namespace, Name: pod.ServiceAccountName}}
	Expect(admin.SubResource("token").Create(ctx, account, token)).To(Succeed())
	own := must(clientcmd.LoadFromFile(kubeconfig))
	own.AuthInfos[own.Contexts[own.CurrentContext].AuthInfo] = &clientcmdapi.AuthInfo{Token: token.Status.Token}
	ownPath := filepath.Join(filepath.Dir(kubeconfig), fmt.Sprint("replica-", len(replicas)))
	Expect(clientcmd.WriteToFile(*own, ownPath)).To(Succeed())

	r, health := &replica{metrics: freeAddress()}, freeAddress()
	arguments := []string{"--kubeconfig=" + ownPath, "--metrics-address=" + r.metrics, "--health-address=" + health}
	for _, argument := range pod.Containers[0].Args {
		arguments = append(arguments, strings.ReplaceAll(argument, "$(NAMESPACE)", deployment.Namespace))
	}
	log := must(os.Create(filepath.Join(*logs, filepath.Base(ownPath)+".log")))
	r.process = exec.CommandContext(ctx, "../../bin/classcheck-pool", arguments...)
	r.process.Stderr = log
	Expect(r.process.Start()).To(Succeed())
	Expect(log.Close()).To(Succeed())
	replicas = append(replicas, r)
	for _, probe := range []*corev1.Probe{pod.Containers[0].LivenessProbe, pod.Containers[0].ReadinessProbe} {
		Eventually(fetch).WithArguments(health + probe.HTTPGet.Path).Should(Equal("ok"))
	}
}

func (r *replica) kill() {
	_ = r.process.Process.Kill() // It may have been killed before.
	_ = r.process.Wait()
}

// leaders are the replicas whose metrics say so.
func leaders() []*replica {
	return slices.DeleteFunc(slices.Clone(replicas), func(r *replica) bool {
		return r.process.ProcessState != nil || !strings.Contains(fetch(r.metrics+"/metrics"), `leader_election_master_status{name="classcheck-pool"} 1`)
	})
}

func freeAddress() string {
	listener := must(new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0"))
	Expect(listener.Close()).To(Succeed())
	return listener.Addr().String()
}

func fetch(address string) string {
	response, err := http.DefaultClient.Do(must(http.NewRequestWithContext(ctx, http.MethodGet, "http://"+address, nil)))
	if err != nil {
		return err.Error()
	}
	body := must(io.ReadAll(response.Body))
	Expect(response.Body.Close()).To(Succeed())
	return string(body)
}
