package apiserver

import (
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apiserver/pkg/storage"
	"k8s.io/apiserver/pkg/storage/etcd3"
	"k8s.io/utils/lru"
)

func TestCachingDecoderDecodesEachRevisionOnce(t *testing.T) {
	g := NewWithT(t)
	cache := lru.New(decoderCacheSize)
	newDecoder := func() cachingDecoder {
		return cachingDecoder{Decoder: etcd3.NewDefaultDecoder(unstructured.UnstructuredJSONScheme, storage.APIObjectVersioner{}), cache: cache}
	}
	decoder := newDecoder()
	// decodedName decodes an object with a name, returns the name that it got, and then changes the object.
	decodedName := func(storedName string, revision int64) string {
		stored := `{"apiVersion":"example.com/v1","kind":"Widget","metadata":{"name":"` + storedName + `"}}`
		object := &unstructured.Unstructured{}
		g.Expect(decoder.Decode([]byte(stored), object, revision)).To(Succeed())
		defer object.SetName("changed")
		return object.GetName()
	}

	g.Expect(decoder.Decode([]byte("broken"), &unstructured.Unstructured{}, 2)).NotTo(Succeed())
	g.Expect(decodedName("a", 2)).To(Equal("a"), "a failure is not cached")
	g.Expect(decodedName("b", 2)).To(Equal("a"), "the cache has a copy of the first result")
	g.Expect(decodedName("c", 2)).To(Equal("a"), "the cache hands out copies")
	g.Expect(decodedName("d", 3)).To(Equal("d"))

	g.Expect(decodedName("e", 0)).To(Equal("e"))
	g.Expect(decodedName("f", 0)).To(Equal("f"), "0 is no revision")

	decoder = newDecoder()
	g.Expect(decodedName("g", 2)).To(Equal("g"), "the decoder of another version has its own results")
}
