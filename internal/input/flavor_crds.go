package input

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/classcheck/classcheck/internal/input/capimanifests"
	"github.com/classcheck/classcheck/internal/input/crd"
	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// apiVersionPath is the field in which an object has its group and its version.
var apiVersionPath = fieldpath.Keys("apiVersion")

// knows reports whether a server can be given the schema of a kind.
func (c *Catalog) knows(kind schema.GroupKind) bool {
	return capimanifests.CRD(kind) != nil || len(c.sources[kind]) > 0
}

// addFlavorCRDs gives a flavor the providers' CRDs for its objects, with the problems and notices about them.
func (c *Catalog) addFlavorCRDs(flavor *Class) {
	c.addCRDsOfObjects(flavor, flavor.Templates)
	flavor.addCRDsOfMissingObjects()
	slices.SortFunc(flavor.CRDs.Definitions, func(a, b Definition) int { return strings.Compare(a.Name, b.Name) })
}

// addCRDsOfObjects gives a class the providers' CRDs for some objects that are sent as they are.
func (c *Catalog) addCRDsOfObjects(class *Class, objects []*manifest.Object) {
	// A provider's CRD is installed in one version: the class's own, or else that of the first object of its kind.
	installed := map[schema.GroupKind]string{}
	for _, definition := range class.CRDs.Definitions {
		installed[definition.kind()] = definition.Spec.Versions[0].Name
	}

	for _, object := range objects {
		kind := object.GroupVersionKind()
		version, isInstalled := installed[kind.GroupKind()]
		switch {
		case kind.Group == "":
			// Secrets and ConfigMaps need no CRD.
		case capimanifests.CRD(kind.GroupKind()) != nil:
			class.Problems = append(class.Problems, unservedVersion(object)...)
		case !isInstalled:
			installed[kind.GroupKind()] = kind.Version
			isOutside := slices.Contains(class.Others, object)
			c.addCRD(class, kindUse{kind: kind, template: kind, owner: object, contract: crd.ContractV1Beta2, isOutsideClass: isOutside})
		case version != kind.Version:
			c.addOtherVersion(class, object, version)
		}
	}
}

// addOtherVersion records an object that is not written in the version in which its CRD is installed.
func (c *Catalog) addOtherVersion(class *Class, object *manifest.Object, installed string) {
	written := object.GroupVersionKind()
	if definition := c.lookup(written.GroupKind()).definition; definition != nil && !crd.Serves(definition, written.Version) {
		class.Problems = append(class.Problems, object.Problem(model.StageAdmit, apiVersionPath, notServedMessage(written, definition)))
		return
	}
	class.conversions[written.GroupKind()] = object.Problem("", apiVersionPath, class.conversionMessage(written.Kind, installed, written.Version))
}

// addCRDsOfMissingObjects gives a flavor a stand-in for each kind that is referred to and has no CRD yet. That is
// reported already. Cluster API looks for the CRD to convert the reference, and would refuse its owner without one.
func (c *Class) addCRDsOfMissingObjects() {
	for _, member := range c.Members {
		for _, ref := range objectReferences(member.Object) {
			kind := ref.kind
			if capimanifests.CRD(kind.GroupKind()) != nil || c.CRDs.find(kind.GroupKind()) != nil {
				continue
			}

			kind.Version = cmp.Or(kind.Version, "v1")
			definition := standInCRD(kind, crd.ContractV1Beta2)
			if crd.HasValidNames(definition) {
				c.CRDs.Definitions = append(c.CRDs.Definitions, newDefinition(definition, nil))
			}
		}
	}
}
