package apiserver

import (
	"strings"

	"go.etcd.io/etcd/client/v3/kubernetes"
	corev1 "k8s.io/api/core/v1"
	extensionsopenapi "k8s.io/apiextensions-apiserver/pkg/generated/openapi"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apiserver/pkg/registry/generic"
	"k8s.io/apiserver/pkg/registry/generic/registry"
	"k8s.io/apiserver/pkg/registry/rest"
	genericserver "k8s.io/apiserver/pkg/server"
	"k8s.io/apiserver/pkg/storage/names"
	"k8s.io/kube-openapi/pkg/common"
	"k8s.io/kube-openapi/pkg/validation/spec"
)

// A coreKind is a kind of Kubernetes' core group that the server serves.
type coreKind struct {
	name       string
	namespaced bool
	// object and list are empty values of the kind's Go types.
	object runtime.Object
	list   runtime.Object
}

// coreKinds are all the kinds that the server has without a CRD, besides CRDs themselves.
var coreKinds = []coreKind{
	{name: "Namespace", object: &corev1.Namespace{}, list: &corev1.NamespaceList{}},
	{name: "Secret", namespaced: true, object: &corev1.Secret{}, list: &corev1.SecretList{}},
	{name: "ConfigMap", namespaced: true, object: &corev1.ConfigMap{}, list: &corev1.ConfigMapList{}},
}

// newCoreScheme returns a scheme of the core kinds. The server converts every object to an internal
// version, so the v1 types are registered as that too.
func newCoreScheme() *runtime.Scheme {
	scheme := runtime.NewScheme()
	for _, kind := range coreKinds {
		scheme.AddKnownTypes(corev1.SchemeGroupVersion, kind.object, kind.list)
		scheme.AddKnownTypes(schema.GroupVersion{Version: runtime.APIVersionInternal}, kind.object, kind.list)
	}
	metav1.AddToGroupVersion(scheme, corev1.SchemeGroupVersion)
	return scheme
}

// openAPIDefinitions returns the schemas that server-side apply needs:
// that of object metadata in full, and for each core kind one that allows any field.
func openAPIDefinitions(ref common.ReferenceCallback) map[string]common.OpenAPIDefinition {
	definitions := extensionsopenapi.GetOpenAPIDefinitions(ref)
	for _, kind := range coreKinds {
		for _, name := range []string{kind.name, kind.name + "List"} {
			schemaless := spec.Schema{SchemaProps: spec.SchemaProps{Type: []string{"object"}}}
			schemaless.AddExtension("x-kubernetes-preserve-unknown-fields", true)
			definitions["io.k8s.api.core.v1."+name] = common.OpenAPIDefinition{Schema: schemaless}
		}
	}
	return definitions
}

// installCoreKinds makes a server serve the core kinds under /api/v1.
func installCoreKinds(server *genericserver.GenericAPIServer, scheme *runtime.Scheme, etcd *kubernetes.Client) error {
	codecs := serializer.NewCodecFactory(scheme)
	codec := codecs.LegacyCodec(corev1.SchemeGroupVersion)
	options := &generic.StoreOptions{RESTOptions: storageOptions{client: etcd, codec: codec}}

	stores := map[string]rest.Storage{}
	for _, kind := range coreKinds {
		singular := strings.ToLower(kind.name)
		resource := corev1.Resource(singular + "s")
		strategy := coreStrategy{ObjectTyper: scheme, NameGenerator: names.SimpleNameGenerator, namespaced: kind.namespaced}
		store := &registry.Store{
			NewFunc:                   kind.object.DeepCopyObject,
			NewListFunc:               kind.list.DeepCopyObject,
			DefaultQualifiedResource:  resource,
			SingularQualifiedResource: corev1.Resource(singular),
			CreateStrategy:            strategy,
			UpdateStrategy:            strategy,
			DeleteStrategy:            strategy,
			TableConvertor:            rest.NewDefaultTableConvertor(resource),
		}
		if err := store.CompleteWithOptions(options); err != nil {
			return err
		}
		stores[resource.Resource] = store
	}

	group := genericserver.NewDefaultAPIGroupInfo(corev1.GroupName, scheme, metav1.ParameterCodec, codecs)
	group.PrioritizedVersions = []schema.GroupVersion{corev1.SchemeGroupVersion}
	group.VersionedResourcesStorageMap[corev1.SchemeGroupVersion.Version] = stores
	return server.InstallLegacyAPIGroup(genericserver.DefaultLegacyAPIPrefix, &group)
}
