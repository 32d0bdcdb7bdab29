package conversion

import (
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/classcheck/classcheck/internal/model"
)

func TestADurationBecomesSeconds(t *testing.T) {
	g := NewWithT(t)
	convert := ToV1Beta2(schema.GroupKind{Group: "cluster.x-k8s.io", Kind: "Machine"})

	spec, err := convert(map[string]any{"nodeDrainTimeout": "1m30s"})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(model.JSON(spec)).To(ContainSubstring(`"deletion":{"nodeDrainTimeoutSeconds":90}`))

	_, err = convert(map[string]any{"nodeDrainTimeout": "soon"})
	g.Expect(err).To(MatchError(ContainSubstring("invalid duration")))
}

func TestAKindOfAnotherGroupHasNoConversion(t *testing.T) {
	NewWithT(t).Expect(ToV1Beta2(schema.GroupKind{Group: "acme.io", Kind: "Machine"})).To(BeNil())
}
