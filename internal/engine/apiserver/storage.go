package apiserver

import (
	"context"
	"path"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.etcd.io/etcd/client/v3/kubernetes"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	extensionsserver "k8s.io/apiextensions-apiserver/pkg/apiserver"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/apiserver/pkg/registry/generic"
	"k8s.io/apiserver/pkg/storage"
	"k8s.io/apiserver/pkg/storage/etcd3"
	"k8s.io/apiserver/pkg/storage/storagebackend"
	"k8s.io/apiserver/pkg/storage/storagebackend/factory"
	"k8s.io/apiserver/pkg/storage/value/encrypt/identity"
	"k8s.io/client-go/tools/cache"
	"k8s.io/utils/lru"
)

const (
	// storagePrefix starts the key of every object in etcd.
	storagePrefix = "/registry"
	// crdPrefix starts the key of every CRD.
	crdPrefix = storagePrefix + "/apiextensions.k8s.io/customresourcedefinitions/"
)

// crdSerializer encodes CRDs as they are stored in etcd.
var crdSerializer = protobuf.NewSerializer(extensionsserver.Scheme, extensionsserver.Scheme)

// crdCodec returns the codec that stores CRDs as v1 and reads them into the server's internal type.
func crdCodec() runtime.Codec {
	return extensionsserver.Codecs.CodecForVersions(crdSerializer, crdSerializer, apiextensionsv1.SchemeGroupVersion, runtime.InternalGroupVersioner)
}

// newEtcdClient returns an etcd client that has no connection, and calls a memoryEtcd directly.
func newEtcdClient(ctx context.Context, etcd *memoryEtcd) *kubernetes.Client {
	client := &kubernetes.Client{Client: clientv3.NewCtxClient(ctx)}
	client.KV = clientv3.NewKVFromKVClient(etcd, nil)
	client.Watcher = etcd
	client.Kubernetes = client
	return client
}

// storageOptions gives every resource Kubernetes' own etcd storage layer, with no watch cache.
type storageOptions struct {
	client *kubernetes.Client
	codec  runtime.Codec
	// decoded is the cache of decoded objects. Only the storage of custom resources needs one.
	decoded *lru.Cache
}

// GetRESTOptions tells the server how to store one resource.
func (o storageOptions) GetRESTOptions(resource schema.GroupResource, _ runtime.Object) (generic.RESTOptions, error) {
	return generic.RESTOptions{
		StorageConfig:           storagebackend.NewDefaultConfig(storagePrefix, o.codec).ForResource(resource),
		Decorator:               o.newStorage,
		DeleteCollectionWorkers: 1,
		ResourcePrefix:          path.Join("/", resource.Group, resource.Resource),
	}, nil
}

// newStorage makes the storage of one resource. It takes the place of Kubernetes' own factory, which would dial etcd.
func (o storageOptions) newStorage(
	config *storagebackend.ConfigForResource,
	resourcePrefix string,
	_ func(runtime.Object) (string, error),
	newObject, newList func() runtime.Object,
	_ storage.AttrFunc,
	_ storage.IndexerFuncs,
	_ *cache.Indexers,
) (storage.Interface, factory.DestroyFunc, error) {
	versioner := storage.APIObjectVersioner{}
	decoder := cachingDecoder{Decoder: etcd3.NewDefaultDecoder(config.Codec, versioner), cache: o.decoded}
	noEncryption := identity.NewEncryptCheckTransformer()

	store, err := etcd3.New(o.client, nil, config.Codec, newObject, newList, config.Prefix, resourcePrefix,
		config.GroupResource, noEncryption, config.LeaseManagerConfig, decoder, versioner)
	if err != nil {
		return nil, nil, err
	}
	return store, store.Close, nil
}
