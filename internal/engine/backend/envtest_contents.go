package backend

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

// uninstallPollInterval is the time between two looks at a CRD that is being deleted.
const uninstallPollInterval = 20 * time.Millisecond

var crdResource = apiextensionsv1.SchemeGroupVersion.WithResource("customresourcedefinitions")

// envtestContents manages what cases put on the shared kube-apiserver: their CRDs and their objects.
type envtestContents struct {
	config *rest.Config
	client metadata.Interface
	// baseCRDs are served from the start, and are in an order in which their objects can be deleted.
	baseCRDs []*apiextensionsv1.CustomResourceDefinition
	// installedCRDs are those that install has added, by name.
	installedCRDs map[string]*apiextensionsv1.CustomResourceDefinition
	// fingerprint is that of the server's CRDs after the last install. It is empty before the first.
	fingerprint string
}

// newEnvtestContents returns the contents of a kube-apiserver that has only the base's CRDs.
func newEnvtestContents(config *rest.Config, baseCRDs []*apiextensionsv1.CustomResourceDefinition) (*envtestContents, error) {
	config = rest.CopyConfig(config)
	config.WarningHandler = rest.NoWarnings{}

	metadataClient, err := metadata.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	return &envtestContents{
		config:        config,
		client:        metadataClient,
		baseCRDs:      baseCRDs,
		installedCRDs: map[string]*apiextensionsv1.CustomResourceDefinition{},
	}, nil
}

// install adds the CRDs that are new, and replaces those that differ. The CRDs of earlier cases
// stay: this case's class does not refer to them, and installing one again costs seconds.
func (c *envtestContents) install(ctx context.Context, crds []*apiextensionsv1.CustomResourceDefinition) error {
	var missing []*apiextensionsv1.CustomResourceDefinition
	for _, crd := range crds {
		if reflect.DeepEqual(c.installedCRDs[crd.Name], crd) {
			continue
		}
		for _, name := range c.replacedBy(crd) {
			if err := c.uninstall(ctx, name); err != nil {
				return err
			}
		}
		missing = append(missing, crd.DeepCopy())
	}

	options := envtest.CRDInstallOptions{CRDs: missing, MaxTime: envtestTimeout}
	if _, err := envtest.InstallCRDs(c.config, options); err != nil {
		return err
	}
	for _, crd := range crds {
		c.installedCRDs[crd.Name] = crd
	}

	var err error
	c.fingerprint, err = c.fingerprintCRDs(ctx)
	return err
}

// replacedBy returns the names of the CRDs that have to go before one is installed: its own, and any other for its kind.
// The server never serves a second CRD for a kind, as one with another plural would be.
func (c *envtestContents) replacedBy(crd *apiextensionsv1.CustomResourceDefinition) []string {
	names := []string{crd.Name}
	for name, installed := range c.installedCRDs {
		isSameKind := installed.Spec.Group == crd.Spec.Group && installed.Spec.Names.Kind == crd.Spec.Names.Kind
		if isSameKind && name != crd.Name {
			names = append(names, name)
		}
	}
	return names
}

// uninstall deletes a CRD, if the server has it, and waits until it is gone.
func (c *envtestContents) uninstall(ctx context.Context, name string) error {
	delete(c.installedCRDs, name)

	crds := c.client.Resource(crdResource)
	if err := crds.Delete(ctx, name, metav1.DeleteOptions{}); err != nil {
		return client.IgnoreNotFound(err)
	}

	isGone := func(ctx context.Context) (bool, error) {
		_, err := crds.Get(ctx, name, metav1.GetOptions{})
		return apierrors.IsNotFound(err), client.IgnoreNotFound(err)
	}
	return wait.PollUntilContextTimeout(ctx, uninstallPollInterval, envtestTimeout, true, isGone)
}

// hasOnlyOurCRDs reports whether the server's CRDs are as the last install left them. They are
// not once a case has added, changed or deleted one with its own client.
func (c *envtestContents) hasOnlyOurCRDs(ctx context.Context) bool {
	current, err := c.fingerprintCRDs(ctx)
	if err != nil {
		return false
	}
	return c.fingerprint == "" || current == c.fingerprint
}

// fingerprintCRDs returns a text that changes whenever a CRD is added, changed or deleted.
// It includes the labels, which hold Cluster API's contract and do not count in the generation.
func (c *envtestContents) fingerprintCRDs(ctx context.Context) (string, error) {
	list, err := c.client.Resource(crdResource).List(ctx, metav1.ListOptions{})
	if err != nil {
		return "", err
	}

	var fingerprint strings.Builder
	for _, crd := range list.Items {
		fmt.Fprintln(&fingerprint, crd.UID, crd.Generation, crd.Labels, crd.DeletionTimestamp)
	}
	return fingerprint.String(), nil
}

// wipe deletes all Secrets, ConfigMaps and custom resources. Namespaces stay, because envtest has
// no controller that would finish deleting one.
func (c *envtestContents) wipe(ctx context.Context) error {
	resources := []schema.GroupVersionResource{
		{Version: "v1", Resource: "secrets"},
		{Version: "v1", Resource: "configmaps"},
	}

	crds := slices.AppendSeq(slices.Clone(c.baseCRDs), maps.Values(c.installedCRDs))
	for _, crd := range crds {
		version, err := apihelpers.GetCRDStorageVersion(crd)
		if err != nil {
			return err
		}
		resources = append(resources, schema.GroupVersionResource{Group: crd.Spec.Group, Version: version, Resource: crd.Spec.Names.Plural})
	}

	for _, resource := range resources {
		if err := deleteAll(ctx, c.client.Resource(resource)); err != nil {
			return fmt.Errorf("deleting the last case's %s: %w", resource.Resource, err)
		}
	}
	return nil
}

// deleteAll deletes every object of a resource, in all namespaces. It removes their finalizers
// first, because no controller runs that would.
func deleteAll(ctx context.Context, resource metadata.Getter) error {
	list, err := resource.List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}

	removeFinalizers := []byte(`{"metadata":{"finalizers":null}}`)
	for _, object := range list.Items {
		objects := resource.Namespace(object.Namespace)
		if len(object.Finalizers) > 0 {
			if _, err := objects.Patch(ctx, object.Name, types.MergePatchType, removeFinalizers, metav1.PatchOptions{}); err != nil {
				return err
			}
		}

		if err := objects.Delete(ctx, object.Name, metav1.DeleteOptions{}); client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return nil
}
