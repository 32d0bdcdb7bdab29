package lint

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/feature"

	"github.com/classcheck/classcheck/internal/engine/diagnose"
	"github.com/classcheck/classcheck/internal/input/capimanifests"
	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// FeatureGate is the id of the rule about what needs a feature gate.
const FeatureGate = "feature-gate"

// A gatedFeature is something that a management cluster does only with a gate that is off by default.
type gatedFeature struct {
	// name is what the user calls it.
	name string
	gate string
	// variable is the one with which clusterctl turns the gate on.
	variable string
}

var (
	ignitionFeature = gatedFeature{"Ignition", string(feature.KubeadmBootstrapFormatIgnition), "EXP_KUBEADM_BOOTSTRAP_FORMAT_IGNITION"}
	taintsFeature   = gatedFeature{"a machine's taint", string(feature.MachineTaintPropagation), "EXP_MACHINE_TAINT_PROPAGATION"}
	externalFeature = gatedFeature{"a Runtime Extension", string(feature.RuntimeSDK), "EXP_RUNTIME_SDK"}
	hookFeature     = gatedFeature{"holding an upgrade with this annotation", string(feature.RuntimeSDK), "EXP_RUNTIME_SDK"}
)

// GatesTurnedOn returns the gates of this rule whose variables for clusterctl are true.
func GatesTurnedOn(isTrue func(variable string) bool) map[string]bool {
	gates := map[string]bool{}
	for _, gated := range []gatedFeature{ignitionFeature, taintsFeature, externalFeature} {
		if isTrue(gated.variable) {
			gates[gated.gate] = true
		}
	}
	return gates
}

// A gatedUse is a place in the input that needs a gated feature. Its problem has no message yet.
type gatedUse struct {
	gatedFeature
	problem model.Problem
}

// featureGate reports the first use of each feature gate that is off by default and that the user has not stated.
// A gate that the user has stated needs no finding: if it is off, Cluster API itself refuses or ignores the use.
func featureGate(c *class) []Finding {
	uses := slices.Concat(c.gatedUsesInInput(), c.gatedUsesInPatches(), c.gatedUsesInLiterals())
	slices.SortStableFunc(uses, func(a, b gatedUse) int { return a.problem.Compare(b.problem.Position) })

	var findings []Finding
	reported := map[string]bool{}
	for _, use := range uses {
		if _, isStated := c.FeatureGates[use.gate]; isStated || reported[use.gate] {
			continue
		}
		reported[use.gate] = true

		use.problem.Message = fmt.Sprintf("%s needs the feature gate %s, which is off by default", use.name, use.gate)
		use.problem.Hint = fmt.Sprintf("; set %s=true for clusterctl init, and say so with --feature-gates %s=true", use.variable, use.gate)
		findings = append(findings, Finding{Problem: use.problem, Severity: Warning})
	}
	return findings
}

// gatedUsesInInput finds the gated features that are written in the class, its templates and its Clusters.
func (c *class) gatedUsesInInput() []gatedUse {
	objects := append([]*manifest.Object{c.Object}, c.Templates...)
	for _, step := range c.run.Clusters {
		objects = append(objects, step.Cluster.Object)
	}

	var uses []gatedUse
	for _, object := range objects {
		for _, leaf := range fieldpath.Path(nil).Leaves(object.Object) {
			used, length := gatedFeatureAt(object.GroupVersionKind(), leaf)
			if length > 0 && c.targetHas(object.GroupVersionKind(), leaf.Path[:length], nil) {
				uses = append(uses, gatedUse{used, diagnose.At(object, "", leaf.Path[:length], "")})
			}
		}
	}
	return uses
}

// gatedUsesInPatches finds the gated features that patches have written into the objects of the kubeadm providers.
func (c *class) gatedUsesInPatches() []gatedUse {
	var uses []gatedUse
	for _, step := range c.run.Clusters {
		if step.Topology == nil {
			continue
		}
		for _, object := range step.Topology.Objects {
			traced := step.Topology.Trace().Of(object.Role)
			for _, field := range traced.Fields {
				used, length := gatedFeatureAt(object.GroupVersionKind(), fieldpath.Leaf{Path: field.Path, Value: field.Value})
				if length == 0 || field.Operation == nil {
					continue
				}
				if c.targetHas(traced.Template.GroupVersionKind(), field.Operation.Path, field.Operation.Value) {
					problem := model.Problem{Position: field.Operation.Position, Patch: field.Operation.Patch, Field: field.Path[:length].String()}
					uses = append(uses, gatedUse{used, problem})
				}
			}
		}
	}
	return uses
}

// targetHas reports whether the user's own Cluster API has the fields of a value at a path. If not, no gate would help.
func (c *class) targetHas(kind schema.GroupVersionKind, path fieldpath.Path, value any) bool {
	return len(c.Target.CheckFields(kind, path, value)) == 0
}

// gatedUsesInLiterals finds the gated features in the patches' literal values.
// The trace lacks those of a patch that is enabled for none of the given Clusters.
func (c *class) gatedUsesInLiterals() []gatedUse {
	var uses []gatedUse
	for patchIndex, patch := range c.patches {
		for definitionIndex, definition := range patch.Definitions {
			kind := schema.FromAPIVersionAndKind(definition.Selector.APIVersion, definition.Selector.Kind)
			operations := fieldpath.Keys("spec", "patches").Item(patchIndex).Child("definitions").Item(definitionIndex).Child("jsonPatches")

			for _, operation := range operations.Items(c.Object.Object) {
				for _, leaf := range literalLeaves(c.Object.Object, operation) {
					used, length := gatedFeatureAt(kind, leaf)
					if length > 0 && c.targetHas(kind, leaf.Path[:length], nil) {
						problem := model.Problem{Position: c.Locate(operation), Patch: patch.Name, Field: leaf.Path[:length].String()}
						uses = append(uses, gatedUse{used, problem})
					}
				}
			}
		}
	}
	return uses
}

// literalLeaves returns the leaves that the operation at a path in a class writes from its value, with their paths in the template.
func literalLeaves(content map[string]any, operation fieldpath.Path) []fieldpath.Leaf {
	value, hasValue := operation.Child("value").Lookup(content)
	if !hasValue {
		return nil
	}

	// An index stays a key here, which is enough: no gated field lies inside a list of a template.
	keys := strings.Split(operation.Child("path").Text(content), "/")[1:]
	return fieldpath.Keys(keys...).Leaves(value)
}

// gatedFields has the fields that need a gate, by API group. A field's path leaves out list indexes, and the spec.template
// of a template. The taints of kubeadm's own nodeRegistration need none.
var gatedFields = map[string]map[string]gatedFeature{
	clusterv1.GroupVersion.Group: {
		"spec.patches.external":                           externalFeature,
		"spec.upgrade.external":                           externalFeature,
		"spec.taints":                                     taintsFeature,
		"spec.controlPlane.taints":                        taintsFeature,
		"spec.workers.machineDeployments.taints":          taintsFeature,
		"spec.workers.machinePools.taints":                taintsFeature,
		"spec.topology.controlPlane.taints":               taintsFeature,
		"spec.topology.workers.machineDeployments.taints": taintsFeature,
		"spec.topology.workers.machinePools.taints":       taintsFeature,
	},
	bootstrapv1.GroupVersion.Group: {
		"spec.format": ignitionFeature,
	},
	controlplanev1.GroupVersion.Group: {
		"spec.kubeadmConfigSpec.format":    ignitionFeature,
		"spec.machineTemplate.taints":      taintsFeature,
		"spec.machineTemplate.spec.taints": taintsFeature,
	},
}

// gatedFeatureAt returns the gated feature that a leaf of an object is part of, and the
// length of the path to that feature's field. The length is 0 if the leaf needs no gate.
func gatedFeatureAt(kind schema.GroupVersionKind, leaf fieldpath.Leaf) (used gatedFeature, length int) {
	// Other providers share the kubeadm providers' groups, and have gates of their own.
	if capimanifests.CRD(kind.GroupKind()) == nil {
		return gatedFeature{}, 0
	}

	isAnnotation := kind.Kind == clusterv1.ClusterKind && leaf.Path.HasPrefix(fieldpath.Keys("metadata", "annotations"))
	if isAnnotation && strings.HasPrefix(leaf.Path.Last(), clusterv1.BeforeClusterUpgradeHookAnnotationPrefix) {
		return hookFeature, len(leaf.Path)
	}

	var keys []string
	for i, step := range leaf.Path {
		if step.InList {
			continue
		}
		keys = append(keys, step.Key)
		if slices.Equal(keys, []string{"spec", "template"}) {
			keys = nil
		}

		used, isGated := gatedFields[kind.Group][strings.Join(keys, ".")]
		switch {
		case !isGated:
		case used == ignitionFeature && leaf.Value == string(bootstrapv1.Ignition):
			return used, i + 1
		case used != ignitionFeature && i+1 < len(leaf.Path):
			// The field holds something. An empty list or map would be the leaf itself.
			return used, i + 1
		}
	}
	return gatedFeature{}, 0
}
