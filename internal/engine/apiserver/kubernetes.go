package apiserver

import (
	"context"
	"net/http"

	extensionsserver "k8s.io/apiextensions-apiserver/pkg/apiserver"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apiserver/pkg/authentication/authenticator"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/authorization/authorizerfactory"
	"k8s.io/apiserver/pkg/endpoints/discovery/aggregated"
	"k8s.io/apiserver/pkg/endpoints/openapi"
	genericserver "k8s.io/apiserver/pkg/server"
	"k8s.io/apiserver/pkg/util/compatibility"
	"k8s.io/apiserver/pkg/util/webhook"
	"k8s.io/client-go/rest"
	"k8s.io/utils/lru"
)

// newExtensionsServer builds Kubernetes' server for custom resources, and adds the core kinds to it.
// The server takes over loopback, with which it calls itself. ctx must last as long as the server.
func newExtensionsServer(
	ctx context.Context, options Options, etcd *memoryEtcd, decoded *lru.Cache, loopback *rest.Config,
) (*extensionsserver.CustomResourceDefinitions, error) {
	admissionChain, err := newAdmission(ctx, options)
	if err != nil {
		return nil, err
	}
	etcdClient := newEtcdClient(ctx, etcd)
	coreScheme := newCoreScheme()

	config := genericserver.NewRecommendedConfig(extensionsserver.Codecs)
	config.ExternalAddress = "embedded:443"
	config.LoopbackClientConfig = loopback
	config.LoopbackClientConfig.ContentType = "application/vnd.kubernetes.protobuf"
	config.EffectiveVersion = compatibility.DefaultBuildEffectiveVersion()
	config.MergedResourceConfig = extensionsserver.DefaultAPIResourceConfigSource()
	config.RESTOptionsGetter = storageOptions{client: etcdClient, codec: crdCodec()}
	config.AdmissionControl = admissionChain

	// Only this process can connect, so every request is allowed.
	config.Authentication.Authenticator = authenticator.RequestFunc(authenticateAsAdministrator)
	config.Authorization.Authorizer = authorizerfactory.NewAlwaysAllowAuthorizer()

	// Server-side apply needs the OpenAPI definitions. Their endpoints, like the other extras, are not served.
	namer := openapi.NewDefinitionNamer(extensionsserver.Scheme, coreScheme)
	config.OpenAPIV3Config = genericserver.DefaultOpenAPIV3Config(openAPIDefinitions, namer)
	config.SkipOpenAPIInstallation = true
	config.EnableMetrics = false
	config.EnableProfiling = false
	config.EnableIndex = false

	extensionsConfig := &extensionsserver.Config{
		GenericConfig: config,
		ExtraConfig: extensionsserver.ExtraConfig{
			CRDRESTOptionsGetter: storageOptions{client: etcdClient, codec: unstructured.UnstructuredJSONScheme, decoded: decoded},
			MasterCount:          1,
			ServiceResolver:      webhook.NewDefaultServiceResolver(),
			AuthResolverWrapper:  callWebhooksInProcess(options.Webhooks),
		},
	}
	fallback := http.NewServeMux()
	extensions, err := extensionsConfig.Complete().New(genericserver.NewEmptyDelegateWithCustomHandler(fallback))
	if err != nil {
		return nil, err
	}

	// In a real cluster the aggregator lists the API groups, so this server does not do it by itself.
	generic := extensions.GenericAPIServer
	groupList := aggregated.WrapAggregatedDiscoveryToHandler(generic.DiscoveryGroupManager, generic.AggregatedDiscoveryGroupManager, nil)
	fallback.Handle("/apis", groupList)

	if err := installCoreKinds(generic, coreScheme, etcdClient); err != nil {
		return nil, err
	}
	return extensions, nil
}

// authenticateAsAdministrator takes every request to come from a member of system:masters.
func authenticateAsAdministrator(*http.Request) (*authenticator.Response, bool, error) {
	administrator := &user.DefaultInfo{Name: "admin", Groups: []string{user.SystemPrivilegedGroup}}
	return &authenticator.Response{User: administrator}, true, nil
}
