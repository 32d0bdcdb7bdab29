package input

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	capicontract "sigs.k8s.io/cluster-api/util/contract"

	"github.com/classcheck/classcheck/internal/input/capimanifests"
	"github.com/classcheck/classcheck/internal/input/crd"
	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// addCRDs gives a class the providers' CRDs that its templates need, with the problems and notices about them.
func (c *Catalog) addCRDs(class *Class, references []resolvedReference) {
	// A provider's CRD is installed in one version: the first that the class names for its kind.
	installed := map[schema.GroupKind]string{}

	for _, ref := range references {
		// Every server has Cluster API's own CRDs, and converts between their versions.
		if builtin := capimanifests.CRD(ref.kind.GroupKind()); builtin != nil {
			if !crd.Serves(builtin, ref.kind.Version) {
				class.addNotServedProblem(ref.use(class, ref.kind), builtin)
			}
			class.Problems = append(class.Problems, unservedVersion(ref.template)...)
			continue
		}

		for _, kind := range ref.kinds() {
			if _, seen := installed[kind.GroupKind()]; !seen {
				installed[kind.GroupKind()] = kind.Version
				c.addCRD(class, ref.use(class, kind))
			}
		}
		c.checkVersions(class, ref, installed[ref.kind.GroupKind()])
	}

	slices.SortFunc(class.CRDs.Definitions, func(a, b Definition) int { return strings.Compare(a.Name, b.Name) })
}

// A kindUse is a place at which a class or a flavor needs the CRD of a provider's kind.
type kindUse struct {
	kind schema.GroupVersionKind
	// template is the kind whose schema tells most about the contract: the template's, if there is one.
	template schema.GroupVersionKind
	// owner has the reference at path. With an empty path, it is itself of the kind.
	owner *manifest.Object
	path  fieldpath.Path
	// contract is the one that a stand-in gets.
	contract string
	// isOutsideClass is set if nothing refers to the kind, so that Cluster API never looks for its CRD.
	isOutsideClass bool
}

// use returns the use of one of the reference's kinds.
//
// Only a control plane's contract shows in the objects. That of a stand-in is taken to be v1beta2,
// unless it is the control plane of a class in v1beta1, and the template lacks the machineTemplate.spec of v1beta2.
// So the other stand-ins stay the same when a class moves to v1beta2, and a Cluster can be updated from one to the other.
func (r resolvedReference) use(class *Class, kind schema.GroupVersionKind) kindUse {
	use := kindUse{kind: kind, template: r.kind, owner: class.Object, path: r.path, contract: crd.ContractV1Beta2}
	_, hasV1Beta2Field := fieldpath.Keys("spec", "template", "spec", "machineTemplate", "spec").Lookup(r.template.Object)
	if r.path.Equal(fieldpath.Keys("spec", "controlPlane", referenceFieldV1Beta1)) && !hasV1Beta2Field {
		use.contract = crd.ContractV1Beta1
	}
	return use
}

// addCRD gives a class the CRD for a kind, or records why it cannot.
func (c *Catalog) addCRD(class *Class, use kindUse) {
	kind := use.kind
	entry := c.lookup(kind.GroupKind())
	if len(entry.problems) > 0 {
		class.Problems = append(class.Problems, entry.problems...)
		return
	}
	if entry.definition == nil {
		c.handleMissingCRD(class, use)
		return
	}
	if name := capicontract.CalculateCRDName(kind.Group, kind.Kind); entry.source.GetName() != name && !use.isOutsideClass {
		message := "Cluster API looks for this CRD under the name " + name
		class.Problems = append(class.Problems, entry.source.Problem(model.StageReconcile, fieldpath.Keys("metadata", "name"), message))
		return
	}
	if !crd.Serves(entry.definition, kind.Version) {
		class.addNotServedProblem(use, entry.definition)
		return
	}

	inferredLabel := ""
	if len(crd.ContractLabels(entry.definition.Labels)) == 0 {
		inferredLabel = crd.ContractLabel(c.inferContract(use.template))
	}
	// The contract says where the topology controller writes, which makes no difference to a flavor.
	if inferredLabel != "" && !class.IsFlavor() && !use.isOutsideClass {
		class.Notices = append(class.Notices, model.Notef(entry.source.Position(),
			"the CRD for %s has no contract label; assuming %s: %s (a provider's kustomization usually adds it)",
			kind.Kind, inferredLabel, kind.Version).InSeries(model.SeriesInferredContract))
	}

	cacheKey := definitionKey{kind: kind, inferredLabel: inferredLabel}
	if _, isCached := c.definitions[cacheKey]; !isCached {
		c.definitions[cacheKey] = entry.narrow(kind.Version, inferredLabel)
	}
	class.CRDs.Definitions = append(class.CRDs.Definitions, c.definitions[cacheKey])
}

// handleMissingCRD records that the class lacks a CRD or, if the user allows it, adds a stand-in with a warning.
func (c *Catalog) handleMissingCRD(class *Class, use kindUse) {
	kind := use.kind.GroupKind()
	if !c.allowMissing {
		message := fmt.Sprintf(
			"there is no CRD for %s; give the provider's CRDs with --crds, or go on without a schema with --allow-missing-crds", kind)
		class.lacks = append(class.lacks, use.owner.Problem("", use.path, message))
		return
	}

	class.CRDs.Definitions = append(class.CRDs.Definitions, newDefinition(standInCRD(use.kind, use.contract), nil))
	warning := model.Warningf(use.owner.Locate(use.path),
		"there is no CRD for %s: its field names, types and limits go unchecked, and its defaults are not set", kind)
	warning.Reason = model.ReasonMissingCRD
	class.Notices = append(class.Notices, warning)
	class.MissingCRDs = append(class.MissingCRDs, MissingCRD{Kind: kind, Position: warning.Position})
}

// MayLackDefault reports whether a default in one of the class's missing CRDs could have prevented a problem.
func (c *Class) MayLackDefault(problem model.Problem) bool {
	return slices.ContainsFunc(c.MissingCRDs, func(missing MissingCRD) bool { return slices.Contains(problem.DefaultableIn, missing.Kind) })
}

// addNotServedProblem records that a kind is used in a version which its CRD does not serve.
func (c *Class) addNotServedProblem(use kindUse, definition *crd.CRD) {
	problem := use.owner.Problem(model.StageReconcile, use.path.Join(apiVersionPath), notServedMessage(use.kind, definition))
	c.Problems = append(c.Problems, problem)
}

// checkVersions records a reference or a template that is not written in the version in which its CRD is installed.
func (c *Catalog) checkVersions(class *Class, ref resolvedReference, installed string) {
	kind := ref.kind.GroupKind()
	if ref.kind.Version != installed {
		class.conversions[kind] = class.Problem("", ref.path.Child("apiVersion"), class.conversionMessage(kind.Kind, installed, ref.kind.Version))
		return
	}

	// An earlier problem, such as a wrong version in the reference, may be the cause of the mismatch.
	written := ref.template.GroupVersionKind()
	if written.Version == installed || len(class.Problems) > 0 {
		return
	}
	c.addOtherVersion(class, ref.template, installed)
}

// conversionMessage says that a class or a flavor uses a kind in two versions.
func (c *Class) conversionMessage(kind, version, otherVersion string) string {
	user := "class"
	if c.IsFlavor() {
		user = "Cluster"
	}
	return fmt.Sprintf("the %s uses %s in both %s and %s, and only the provider's own webhook can convert between them; "+
		"use one version, or run that webhook with --provider", user, kind, version, otherVersion)
}

// narrow returns the definition that serves one version of the entry's CRD.
// If contractLabel is not empty, that label is added, with the version as its value.
func (e catalogEntry) narrow(version, contractLabel string) Definition {
	define := func(fitted *crd.CRD) Definition {
		if contractLabel != "" {
			metav1.SetMetaDataLabel(&fitted.ObjectMeta, contractLabel, version)
		}
		return newDefinition(fitted, e.source)
	}

	narrowed := define(crd.Narrow(e.definition, version))
	narrowed.original = e.definition
	narrowed.withAllVersions = sync.OnceValue(func() Definition { return define(crd.Converted(e.definition)) })
	return narrowed
}

// inferContract guesses the contract of a template's kind from its schema and that of the objects made of it.
func (c *Catalog) inferContract(template schema.GroupVersionKind) string {
	var schemas []*crd.Schema
	for _, kind := range []schema.GroupVersionKind{template, instanceKind(template)} {
		entry := c.lookup(kind.GroupKind())
		schemas = append(schemas, crd.SchemaOf(entry.definition, kind.Version))
	}
	return crd.InferContract(schemas...)
}

// standInCRD returns a CRD without a schema for a kind, which may be a template's.
func standInCRD(kind schema.GroupVersionKind, contract string) *crd.CRD {
	object, template := crd.Kind{GroupVersionKind: instanceKind(kind), Contract: contract}.Build()
	if strings.HasSuffix(kind.Kind, crd.TemplateSuffix) {
		return template
	}
	return object
}
