package input

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	jsonpatch "github.com/evanphx/json-patch/v5"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/classcheck/classcheck/internal/input/capimanifests"
	"github.com/classcheck/classcheck/internal/input/crd"
	"github.com/classcheck/classcheck/internal/input/variables"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
	"github.com/classcheck/classcheck/internal/model/suggest"
)

// metadataFields are the fields of an object's metadata, which a CRD's schema does not list.
var metadataFields = slices.Sorted(maps.Keys(variables.Fields(reflect.TypeFor[metav1.ObjectMeta]())))

// MergePatch returns the edit that applies a JSON merge patch, which is anything that marshals to one.
//
// The edit fails if the server would ignore a part of the patch. A test would otherwise judge a change that was never made.
func MergePatch(by string, patch any) Edit {
	apply := func(cluster *unstructured.Unstructured, _ *Class) (fieldpath.Path, error) {
		plain, err := model.Plain(patch)
		fields, isMap := plain.(map[string]any)
		if err != nil || !isMap {
			return nil, fmt.Errorf("a merge patch is a map, not %s", model.Brief(patch))
		}
		return nil, applyMergePatch(cluster, fields)
	}
	return Edit{By: by, apply: apply}
}

// applyMergePatch changes a Cluster in place, and checks the patch against it.
func applyMergePatch(cluster *unstructured.Unstructured, patch map[string]any) error {
	before := cluster.DeepCopy()
	patched, err := jsonpatch.MergePatch([]byte(model.JSON(cluster.Object)), []byte(model.JSON(patch)))
	if err != nil {
		return err
	}
	if err := cluster.UnmarshalJSON(patched); err != nil {
		return err
	}

	if err := checkReplacement("the merge patch", before, cluster, patch["status"]); err != nil {
		return err
	}

	// The schema is that of the result, since the patch may change the apiVersion.
	schema := crd.SchemaOf(capimanifests.CRD(ClusterKind), cluster.GroupVersionKind().Version)
	for _, leaf := range (fieldpath.Path{}).Leaves(patch) {
		if err := checkFieldIsKnown(schema, before, leaf); err != nil {
			return err
		}
	}

	if !model.Equal(before.Object, cluster.Object) {
		return nil
	}
	return cmp.Or(checkRemovedKeys(cluster, patch), checkEmptyMaps(cluster, patch))
}

// checkReplacement returns an error if an edit has made something else of a Cluster, or has given it a status.
// subject names the edit in that error.
func checkReplacement(subject string, before, after *unstructured.Unstructured, status any) error {
	if status != nil {
		return errors.New(subject + " sets status, which the server takes only from controllers")
	}

	kind := after.GroupVersionKind()
	isServed := kind.GroupKind() == ClusterKind && crd.SchemaOf(capimanifests.CRD(ClusterKind), kind.Version) != nil
	if kind.Kind == "" {
		return errors.New(subject + " takes away the Cluster's kind")
	}
	if kind != before.GroupVersionKind() && !isServed {
		return fmt.Errorf("%s makes the Cluster a %s of %s", subject, kind.Kind, after.GetAPIVersion())
	}
	if isRunning(before) && (after.GetName() != before.GetName() || after.GetNamespace() != before.GetNamespace()) {
		return errors.New(subject + " changes the name or the namespace, which a running Cluster keeps")
	}
	return nil
}

// isRunning reports whether a Cluster was read from a server, for an update.
func isRunning(cluster *unstructured.Unstructured) bool {
	return cluster.GetResourceVersion() != ""
}

// checkEmptyMaps looks at a patch that changed nothing. In an update, it returns an error
// if the patch has {} for a map with entries, as if that emptied the map.
func checkEmptyMaps(cluster *unstructured.Unstructured, patch map[string]any) error {
	if !isRunning(cluster) || len(patch) == 0 {
		return nil
	}
	for _, leaf := range (fieldpath.Path{}).Leaves(patch) {
		_, isMap := leaf.Value.(map[string]any)
		if current, _ := leaf.Path.Lookup(cluster.Object); isMap && !model.IsEmpty(current) {
			return fmt.Errorf("the merge patch changes nothing: {} leaves %s as it is, and null removes a key", leaf.Path)
		}
	}
	return nil
}

// checkFieldIsKnown returns an error if the path of a patch's leaf has a field that a Cluster cannot have.
// A patch may remove such a field if the Cluster has it all the same.
func checkFieldIsKnown(schema *crd.Schema, cluster *unstructured.Unstructured, leaf fieldpath.Leaf) error {
	if _, exists := leaf.Path.Lookup(cluster.Object); exists && leaf.Value == nil {
		return nil
	}

	for i, step := range leaf.Path {
		known := clusterFieldsAt(schema, leaf.Path[:i])
		if step.InList || len(known) == 0 || slices.Contains(known, step.Key) {
			continue
		}
		return fmt.Errorf("the merge patch has %s, which a Cluster of this version cannot have%s", leaf.Path[:i+1], suggest.Hint(step.Key, known))
	}
	return nil
}

// clusterFieldsAt lists the fields that a Cluster may have at a path. It returns none where any key is allowed.
func clusterFieldsAt(schema *crd.Schema, path fieldpath.Path) []string {
	if path.Equal(fieldpath.Keys("metadata")) {
		return metadataFields
	}
	return crd.FieldsAt(schema, path)
}

// checkRemovedKeys looks at a patch that changed nothing. It returns an error if the patch
// removes a key, such as a label, that the Cluster lacks and nearly has.
func checkRemovedKeys(cluster *unstructured.Unstructured, patch map[string]any) error {
	for _, leaf := range (fieldpath.Path{}).Leaves(patch) {
		if leaf.Value != nil || len(leaf.Path) < 2 {
			continue
		}
		parentKey := parentPath(leaf.Path).Last()
		if parentKey != "labels" && parentKey != "annotations" {
			continue
		}

		entries := parentMap(cluster, leaf.Path)
		if hint := suggest.Hint(leaf.Path.Last(), slices.Collect(maps.Keys(entries))); hint != "" {
			return fmt.Errorf("the merge patch changes nothing, because the Cluster has no %s%s", leaf.Path, hint)
		}
	}
	return nil
}
