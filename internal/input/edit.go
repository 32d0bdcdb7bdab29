package input

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/classcheck/classcheck/internal/model"
)

// An Edit sets or unsets one variable of a Cluster.
type Edit struct {
	// Role is the control plane or worker whose override it is; empty for the Cluster's own variable.
	Role model.Role
	Name string
	// Value is anything that marshals to JSON, or a Text.
	Value any
	Unset bool
	// By stands in place of a file and line in messages.
	By string
}

// Text is a value from the command line. It is taken as it is for a variable of
// type string, so that 1.30 stays 1.30, and is read as YAML for any other.
type Text string

// Edited returns a copy of the Cluster with the edits made.
func (c *Cluster) Edited(edits ...Edit) (*Cluster, error) {
	edited := *c
	for _, edit := range edits {
		object, err := edited.Edit(edit.By, func(content *unstructured.Unstructured) (model.Path, error) {
			return edit.Apply(content, c.Class)
		})
		if err != nil {
			return nil, err
		}
		edited.Object = object
	}
	return &edited, nil
}

// Apply changes a Cluster of either version in place, and returns the path of the variable if it is set.
func (e Edit) Apply(cluster *unstructured.Unstructured, class *Class) (model.Path, error) {
	list, found := VariablesPath(cluster, e.Role)
	if !found {
		return nil, fmt.Errorf("%s: Cluster %s has no %s", e.By, cluster.GetName(), e.Role)
	}
	current, _ := list.Lookup(cluster.Object)
	variables, isList := current.([]any)
	if current != nil && !isList {
		return nil, fmt.Errorf("%s: %s of Cluster %s is not a list", e.By, list, cluster.GetName())
	}
	index := slices.IndexFunc(variables, func(variable any) bool { return model.Keys("name").Text(variable) == e.Name })
	if e.Unset {
		if index < 0 {
			return nil, fmt.Errorf("%s: Cluster %s does not set %q", e.By, cluster.GetName(), e.Name)
		}
		return nil, setList(cluster.Object, list, slices.Delete(variables, index, index+1))
	}

	value, err := e.plainValue(class)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", e.By, err)
	}
	if index < 0 {
		index, variables = len(variables), append(variables, nil)
	}
	variables[index] = map[string]any{"name": e.Name, "value": value}
	return list.Item(index), setList(cluster.Object, list, variables)
}

func (e Edit) plainValue(class *Class) (any, error) {
	text, isText := e.Value.(Text)
	if !isText {
		return model.Plain(e.Value)
	}
	if class == nil {
		return string(text), nil
	}
	declaration, declared := class.VariablePath(e.Name)
	if !declared || declaration.Child("schema", "openAPIV3Schema", "type").Text(class.Object.Object) == "string" {
		return string(text), nil
	}
	var value any
	data, err := yaml.YAMLToJSONStrict([]byte(text))
	if err != nil {
		return nil, fmt.Errorf("the value is not YAML or JSON: %w", err)
	}
	err = utiljson.Unmarshal(data, &value)
	return value, err
}

// setList writes a list of variables. v1beta2 refuses an empty one, and an empty map around it.
func setList(cluster map[string]any, list model.Path, variables []any) error {
	split := len(list) - 1
	if list.Last() == "overrides" {
		split--
	}
	if list[split-1].Key == "controlPlane" {
		split--
	}
	value, _ := list[:split].Lookup(cluster)
	holder, isMap := value.(map[string]any)
	if !isMap {
		return fmt.Errorf("%s is not a map", list[:split])
	}
	var keys []string
	for _, step := range list[split:] {
		keys = append(keys, step.Key)
	}
	if len(variables) > 0 {
		return unstructured.SetNestedSlice(holder, variables, keys...)
	}
	for ; len(keys) > 0; keys = keys[:len(keys)-1] {
		unstructured.RemoveNestedField(holder, keys...)
		if rest, _ := model.Keys(keys[:len(keys)-1]...).Lookup(holder); !model.Equal(rest, map[string]any{}) {
			break
		}
	}
	return nil
}

// Changed returns a copy of one of the input's Clusters with any change made, also to which class it uses.
// The path that change returns is from then on located at by.
func (in *Input) Changed(cluster *Cluster, by string, change func(*unstructured.Unstructured) (model.Path, error)) (*Cluster, error) {
	object, err := cluster.Edit(by, change)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", by, err)
	}
	changed := *cluster
	if changed.Object = object; changed.classKey() == cluster.classKey() {
		return &changed, nil
	}
	at := changed.classKey()
	i := slices.IndexFunc(in.Classes, func(class *Class) bool { return class.GetNamespace() == at.namespace && class.GetName() == at.name })
	if i < 0 {
		return nil, fmt.Errorf("%s: the input has no ClusterClass %s/%s", by, at.namespace, at.name)
	}
	changed.Class, changed.Problems = in.Classes[i], unservedVersion(object)
	return &changed, nil
}
