package clusterschema

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/classcheck/classcheck/internal/check/describe"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/input/capimanifests"
	"github.com/classcheck/classcheck/internal/input/crd"
	"github.com/classcheck/classcheck/internal/input/variables"
	"github.com/classcheck/classcheck/internal/model"
)

// classNameKeys lead from a Cluster's topology to the name of its class, in each API version.
var classNameKeys = map[string][]string{
	"v1beta1": {"class"},
	"v1beta2": {"classRef", "name"},
}

// New returns the schema of a Cluster of one of some classes, in each API version that the management cluster serves.
// The schema accepts any object that is not Cluster API's Cluster, since an editor applies it to all documents of a file.
func New(subjects []describe.Subject) (*Schema, error) {
	names, err := classNames(subjects)
	if err != nil {
		return nil, err
	}

	definitions := map[string]*Schema{}
	for _, subject := range subjects {
		addClass(definitions, subject)
	}

	// All classes of an input have the same settings.
	target := subjects[0].Class.Target
	cluster := &Schema{Type: []Name{"object"}, Required: []string{"apiVersion", "kind"}}
	var apiVersions []string
	for _, version := range []string{"v1beta2", "v1beta1"} {
		kind := input.ClusterKind.WithVersion(version)
		if !target.Serves(kind) {
			continue
		}
		definitions[version], err = clusterOfVersion(version, subjects, names)
		if err != nil {
			return nil, err
		}

		apiVersion := kind.GroupVersion().String()
		apiVersions = append(apiVersions, apiVersion)
		cluster.AllOf = append(cluster.AllOf, &Schema{If: having(apiVersion, "apiVersion"), Then: referenceTo(version)})
	}
	cluster.Properties = map[string]*Schema{
		"apiVersion": oneOfNames(apiVersions),
		"kind":       {Const: Name(input.ClusterKind.Kind)},
	}

	mayBeCluster := &Schema{Type: []Name{"object"}, Properties: map[string]*Schema{
		"apiVersion": {Pattern: `^cluster\.x-k8s\.io/`},
		"kind":       {Const: Name(input.ClusterKind.Kind)},
	}}
	title := Name("A Cluster of the ClusterClass " + strings.Join(names, " or "))
	return &Schema{Draft: draft, Title: title, If: mayBeCluster, Then: cluster, Definitions: definitions}, nil
}

// classNames returns the names of the classes, or an error if no schema can be made for them.
func classNames(subjects []describe.Subject) ([]string, error) {
	var names []string
	var unset []model.Problem
	for _, subject := range subjects {
		name := subject.Class.GetName()
		if slices.Contains(names, name) {
			return nil, fmt.Errorf("the input has different classes called %q, which one schema cannot tell apart; choose one as NAMESPACE/NAME", name)
		}
		names = append(names, name)
		unset = append(unset, subject.Unset...)
	}
	return names, model.Lack(unset...)
}

// clusterOfVersion returns the schema of Cluster API's CRD for one version, narrowed to the Clusters of some classes.
func clusterOfVersion(version string, subjects []describe.Subject, classNames []string) (*Schema, error) {
	isStrict := subjects[0].Class.Strict

	// A server ignores the status of a new object, and has its own rules for the metadata.
	spec := crd.SchemaOf(capimanifests.CRD(input.ClusterKind), version).Properties["spec"]

	// The two kinds of schema have the same keywords.
	var source variables.Schema
	if err := json.Unmarshal([]byte(model.JSON(spec)), &source); err != nil {
		return nil, fmt.Errorf("reading the schema of a Cluster in %s: %w", version, err)
	}
	source.Required = append(source.Required, "topology")
	makeValuesOptional(&source)

	c := converter{takesUnknownFields: !isStrict, dropsNulls: true}
	converted := c.convert(&source, &source)
	topology := converted.Properties["topology"]
	narrowTopology(topology, classNameKeys[version], classNames)
	if slices.ContainsFunc(subjects, mayAddVariables) {
		topology.Properties["variables"].MinItems = nil
	}

	cluster := &Schema{
		Required: []string{"metadata", "spec"},
		Properties: map[string]*Schema{
			"apiVersion": {},
			"kind":       {},
			"metadata":   metadata(),
			"spec":       converted,
			"status":     {},
		},
	}
	if isStrict {
		cluster.AdditionalProperties = noProperties
	}
	return cluster, nil
}

// mayAddVariables reports whether Cluster API may fill an empty list of variables with a class's defaults.
func mayAddVariables(subject describe.Subject) bool {
	hasDefault := func(variable describe.Definition) bool { return variable.Schema.Default != nil }
	return len(subject.Skipped) > 0 || slices.ContainsFunc(subject.Variables, hasDefault)
}

// makeValuesOptional lets each variable and override in a Cluster's schema go without a value.
// Cluster API gives it the default before the server validates, so only the class can tell whether a value is required.
func makeValuesOptional(schema *variables.Schema) {
	if slices.Equal(schema.Required, []string{"name", "value"}) {
		schema.Required = []string{"name"}
	}
	if schema.Items != nil {
		makeValuesOptional(schema.Items)
	}
	for key, property := range schema.Properties {
		makeValuesOptional(&property)
		schema.Properties[key] = property
	}
}

// metadata returns the schema of the fields that people write in an object's metadata.
func metadata() *Schema {
	text := &Schema{Type: []Name{"string", "null"}}
	texts := &Schema{Type: []Name{"object", "null"}, AdditionalProperties: text}
	return &Schema{
		Type:       []Name{"object"},
		Properties: map[string]*Schema{"name": text, "namespace": text, "labels": texts, "annotations": texts},
	}
}

// narrowTopology makes a topology name one of some classes, and keep to that class.
func narrowTopology(topology *Schema, nameKeys, classNames []string) {
	topology.AllOf = append(topology.AllOf, at(oneOfNames(classNames), nameKeys...))

	// With one class, an editor can complete the variables before the class is named.
	if len(classNames) == 1 {
		topology.AllOf = append(topology.AllOf, referenceTo(topologyDefinition(classNames[0])))
		return
	}
	for _, name := range classNames {
		topology.AllOf = append(topology.AllOf, &Schema{If: having(name, nameKeys...), Then: referenceTo(topologyDefinition(name))})
	}
}
