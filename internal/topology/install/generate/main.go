// Command generate builds the manifests that package install embeds, from the
// version of Cluster API that go.mod requires.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/classcheck/classcheck/internal/crd"
)

var providers = []string{"core", "bootstrap/kubeadm", "controlplane/kubeadm"}

// Clusters come before classes, since a class that is in use cannot be deleted.
var resources = []string{
	"clusters", "clusterclasses", "machinedeployments", "machinesets", "machines", "machinepools", "machinehealthchecks",
	"kubeadmconfigs", "kubeadmconfigtemplates", "kubeadmcontrolplanes", "kubeadmcontrolplanetemplates",
}

// webhookSeconds is the longest time-out that Kubernetes allows; test machines are often busy.
const webhookSeconds int32 = 30

type manifests struct {
	crds       apiextensionsv1.CustomResourceDefinitionList
	mutating   admissionv1.MutatingWebhookConfigurationList
	validating admissionv1.ValidatingWebhookConfigurationList
}

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	module, err := exec.CommandContext(context.Background(), "go", "list", "-m", "-f", "{{.Dir}}", "sigs.k8s.io/cluster-api").Output()
	if err != nil {
		return fmt.Errorf("finding the Cluster API module: %w", err)
	}
	var all manifests
	for _, provider := range providers {
		folder := filepath.Join(strings.TrimSpace(string(module)), provider, "config", "default")
		built, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(filesys.MakeFsOnDisk(), folder)
		if err != nil {
			return err
		}
		for _, object := range built.Resources() {
			if err := all.add(object); err != nil {
				return err
			}
		}
	}
	if len(all.crds.Items) != len(resources) {
		return fmt.Errorf("found %d of the CRDs %v", len(all.crds.Items), resources)
	}
	slices.SortFunc(all.crds.Items, func(a, b apiextensionsv1.CustomResourceDefinition) int {
		return slices.Index(resources, a.Spec.Names.Plural) - slices.Index(resources, b.Spec.Names.Plural)
	})
	return errors.Join(write("crds.pb", &all.crds), write("mutating.pb", &all.mutating), write("validating.pb", &all.validating))
}

func (m *manifests) add(object *resource.Resource) error {
	data, err := object.MarshalJSON()
	if err != nil {
		return err
	}
	switch object.GetKind() {
	case "CustomResourceDefinition":
		return m.addCRD(data)
	case "MutatingWebhookConfiguration":
		return m.addMutating(data)
	case "ValidatingWebhookConfiguration":
		return m.addValidating(data)
	default:
		return nil
	}
}

func (m *manifests) addCRD(data []byte) error {
	var definition apiextensionsv1.CustomResourceDefinition
	if err := json.Unmarshal(data, &definition); err != nil || !slices.Contains(resources, definition.Spec.Names.Plural) {
		return err
	}
	definition.Annotations = nil
	crd.DropDescriptions(&definition)
	m.crds.Items = append(m.crds.Items, definition)
	return nil
}

func (m *manifests) addMutating(data []byte) error {
	var configuration admissionv1.MutatingWebhookConfiguration
	if err := json.Unmarshal(data, &configuration); err != nil {
		return err
	}
	configuration.Annotations = nil
	configuration.Webhooks = slices.DeleteFunc(configuration.Webhooks, func(hook admissionv1.MutatingWebhook) bool { return unused(hook.Rules) })
	for i := range configuration.Webhooks {
		hook := &configuration.Webhooks[i]
		hook.NamespaceSelector, hook.ObjectSelector, hook.TimeoutSeconds = &metav1.LabelSelector{}, &metav1.LabelSelector{}, new(webhookSeconds)
	}
	m.mutating.Items = append(m.mutating.Items, configuration)
	return nil
}

func (m *manifests) addValidating(data []byte) error {
	var configuration admissionv1.ValidatingWebhookConfiguration
	if err := json.Unmarshal(data, &configuration); err != nil {
		return err
	}
	configuration.Annotations = nil
	configuration.Webhooks = slices.DeleteFunc(configuration.Webhooks, func(hook admissionv1.ValidatingWebhook) bool { return unused(hook.Rules) })
	for i := range configuration.Webhooks {
		hook := &configuration.Webhooks[i]
		hook.NamespaceSelector, hook.ObjectSelector, hook.TimeoutSeconds = &metav1.LabelSelector{}, &metav1.LabelSelector{}, new(webhookSeconds)
	}
	m.validating.Items = append(m.validating.Items, configuration)
	return nil
}

func unused(rules []admissionv1.RuleWithOperations) bool {
	name, _, _ := strings.Cut(rules[0].Resources[0], "/")
	return !slices.Contains(resources, name)
}

func write(name string, list interface{ Marshal() ([]byte, error) }) error {
	data, err := list.Marshal()
	if err != nil {
		return err
	}
	return os.WriteFile(name, data, 0o644) //nolint:gosec // A source file, readable by all.
}
