package suite

import (
	"fmt"
	"maps"
	"slices"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/suggest"
)

// at names a part of the test, in place of a file and line of the Cluster.
func (c *Case) at(keys ...string) string { return c.source.Locate(c.path.Child(keys...)).String() }

// cluster returns the input's Cluster with the test's settings. A setting that
// names nothing is a plain error, so that it cannot pass for a rejection.
func (c *Case) cluster(loaded *input.Input) (*input.Cluster, error) {
	cluster, err := loaded.SelectOne(c.test.Cluster, "the test's key cluster")
	if err == nil && c.test.MergePatch != nil {
		cluster, err = loaded.Changed(cluster, c.at("mergePatch"), c.mergePatch)
	}
	if err == nil && c.test.Version != "" {
		cluster, err = loaded.Changed(cluster, c.at("version"), func(content *unstructured.Unstructured) (model.Path, error) {
			return model.Keys("spec", "topology", "version"), unstructured.SetNestedField(content.Object, c.test.Version, "spec", "topology", "version")
		})
	}
	for _, role := range slices.Sorted(maps.Keys(c.test.Replicas)) {
		if err == nil {
			cluster, err = loaded.Changed(cluster, c.at("replicas", role), setReplicas(model.Role(role), c.test.Replicas[role]))
		}
	}
	if err == nil {
		cluster, err = c.setVariables(cluster, "", c.test.Variables, "variables")
	}
	for _, role := range slices.Sorted(maps.Keys(c.test.Overrides)) {
		if err == nil {
			cluster, err = c.setVariables(cluster, model.Role(role), c.test.Overrides[role], "overrides", role)
		}
	}
	return cluster, err
}

func (c *Case) mergePatch(content *unstructured.Unstructured) (model.Path, error) {
	patched, err := jsonpatch.MergePatch([]byte(model.JSON(content.Object)), []byte(model.JSON(c.test.MergePatch)))
	if err != nil {
		return nil, err
	}
	return nil, content.UnmarshalJSON(patched)
}

func setReplicas(role model.Role, replicas Number) func(*unstructured.Unstructured) (model.Path, error) {
	return func(content *unstructured.Unstructured) (model.Path, error) {
		path, _ := input.TopologyPath(content, role)
		if role == model.RoleControlPlane {
			return path.Child("replicas"), unstructured.SetNestedField(content.Object, int64(replicas), "spec", "topology", "controlPlane", "replicas")
		}
		found, _ := path.Lookup(content.Object)
		worker, isMap := found.(map[string]any)
		if path == nil || !isMap {
			return nil, fmt.Errorf("the Cluster has no %s", role)
		}
		worker["replicas"] = int64(replicas)
		return path.Child("replicas"), nil
	}
}

func (c *Case) setVariables(cluster *input.Cluster, role model.Role, values map[string]Value, keys ...string) (*input.Cluster, error) {
	var edits []input.Edit
	for _, name := range slices.Sorted(maps.Keys(values)) {
		edit := input.Edit{Role: role, Name: name, Value: values[name], Unset: string(values[name]) == "null", By: c.at(append(keys, name)...)}
		list, hasRole := input.VariablesPath(cluster.Unstructured, role)
		if _, isSet := list.Find(cluster.Object.Object, "name", name); edit.Unset && !isSet && hasRole && cluster.Class != nil {
			// A matrix may ask for what is already so, but not for a misspelt name.
			if _, declared := cluster.Class.VariablePath(name); declared {
				continue
			}
			return nil, fmt.Errorf("%s: the class has no variable %q%s", edit.By, name, suggest.Hint(name, cluster.Class.Texts(model.Keys("spec", "variables"), "name")))
		}
		edits = append(edits, edit)
	}
	return cluster.Edited(edits...)
}
