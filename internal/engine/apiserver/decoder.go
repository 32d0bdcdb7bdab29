package apiserver

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/storage/etcd3"
	"k8s.io/utils/lru"
)

// decoderCacheSize is how many decoded objects a server keeps. It is enough for a large topology.
const decoderCacheSize = 256

// cachingDecoder decodes each stored custom resource once, and so also defaults, prunes and
// converts it once. It does for this server what the watch cache does for kube-apiserver.
type cachingDecoder struct {
	etcd3.Decoder
	// cache holds objects by their decodedKey. All decoders of a server share it, so that it can be emptied between cases.
	cache *lru.Cache
}

// A decodedKey identifies a decoded object. A revision is one write of one object, and each version of a kind has its own decoder.
type decodedKey struct {
	decoder  etcd3.Decoder
	revision int64
}

// Decode fills an object from its stored value, or from the cache. The caller may change the object.
func (d cachingDecoder) Decode(value []byte, into runtime.Object, revision int64) error {
	object, isCustomResource := into.(*unstructured.Unstructured)
	if !isCustomResource || revision == 0 {
		return d.Decoder.Decode(value, into, revision)
	}
	key := decodedKey{decoder: d.Decoder, revision: revision}
	if cached, found := d.cache.Get(key); found {
		cached.(*unstructured.Unstructured).DeepCopyInto(object) //nolint:forcetypeassert // Nothing else is added.
		return nil
	}

	if err := d.Decoder.Decode(value, into, revision); err != nil {
		return err
	}
	d.cache.Add(key, object.DeepCopy())
	return nil
}
