package clusterschema

import (
	"encoding/json"
	"flag"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/classcheck/classcheck/internal/check/describe"
	"github.com/classcheck/classcheck/internal/engine"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// startEngine returns an engine that stops with the test.
func startEngine(t *testing.T) *engine.Engine {
	t.Helper()
	running, err := engine.New(engine.Options{})
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { NewWithT(t).Expect(running.Stop()).To(Succeed()) })
	return running
}

// subjectsOf returns the classes of some sources, as the command would find them.
func subjectsOf(t *testing.T, running *engine.Engine, sources input.Sources) []describe.Subject {
	t.Helper()
	g := NewWithT(t)
	in, err := describe.Load(sources)
	g.Expect(err).NotTo(HaveOccurred())

	var subjects []describe.Subject
	for _, class := range in.Classes {
		subject, _, err := in.Admit(t.Context(), running, class)
		g.Expect(err).NotTo(HaveOccurred())
		subjects = append(subjects, subject)
	}
	return subjects
}

// validatorOf gives the schema of some classes, as JSON, to a validator that is not ours.
func validatorOf(t *testing.T, subjects ...describe.Subject) *jsonschema.Resolved {
	t.Helper()
	g := NewWithT(t)
	ours, err := New(subjects)
	g.Expect(err).NotTo(HaveOccurred())

	var parsed jsonschema.Schema
	g.Expect(json.Unmarshal([]byte(model.JSON(ours)), &parsed)).To(Succeed())
	resolved, err := parsed.Resolve(nil)
	g.Expect(err).NotTo(HaveOccurred())
	return resolved
}

// stride thins out the mutants. To try all of them on the corpus takes over a minute.
var stride = flag.Int("stride", 7, "try every `N`th mutant")

// beyondSchema are parts of the refusals that the manual lists as beyond the schema.
var beyondSchema = []string{
	"failed rule",
	"must be of type uri", "must be of type ipv4", "must be of type hostname", "must be of type cidr",
	"[address].value", "[preset].value",
	"more than once", "Duplicate value",
	"should have at least 1 properties",
	"rollingUpdate",
}

// ruleMessages returns the messages of the CEL rules of some fields and of their parts.
func ruleMessages(fields []describe.Field) []string {
	var messages []string
	for _, field := range fields {
		for _, rule := range field.Rules {
			if rule.Message != "" {
				messages = append(messages, rule.Message)
			}
		}
		messages = append(messages, ruleMessages(field.Parts)...)
	}
	return messages
}

// A comparison holds a schema's verdicts against those of Cluster API's webhooks and CRD.
type comparison struct {
	t         *testing.T
	validator *jsonschema.Resolved
	server    dynamic.Interface
	// fieldValidation is what the server does about an unknown field.
	fieldValidation string
	// excuses are parts of the refusals that the schema need not share.
	excuses []string
	// accepted and refused count the Clusters on which both agree, and missed those that only Cluster API refuses.
	accepted, refused, missed int
}

// newComparison returns a comparison with the server of a lease, which has the class.
func newComparison(t *testing.T, lease *engine.Lease, subject describe.Subject) *comparison {
	t.Helper()
	config := rest.CopyConfig(lease.Config())
	config.QPS = -1
	config.WarningHandler = rest.NoWarnings{}
	server, err := dynamic.NewForConfig(config)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())

	c := &comparison{t: t, validator: validatorOf(t, subject), server: server, fieldValidation: metav1.FieldValidationIgnore}
	c.excuses = slices.Concat(beyondSchema, ruleMessages(subject.Describe().Variables))
	if subject.Class.Strict {
		c.fieldValidation = metav1.FieldValidationStrict
	}
	return c
}

// compare fails the test unless both verdicts on a Cluster are the same. It returns Cluster API's.
func (c *comparison) compare(change string, cluster *unstructured.Unstructured) error {
	resource := cluster.GroupVersionKind().GroupVersion().WithResource("clusters")
	options := metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}, FieldValidation: c.fieldValidation}
	_, serverErr := c.server.Resource(resource).Namespace(cluster.GetNamespace()).Create(c.t.Context(), cluster, options)
	schemaErr := c.validator.Validate(cluster.Object)

	switch {
	case serverErr == nil && schemaErr == nil:
		c.accepted++
	case serverErr != nil && schemaErr != nil:
		c.refused++
	case serverErr == nil && isDeliberate(change, schemaErr):
	case serverErr == nil:
		c.t.Errorf("%s of %s: only the schema refuses it: %v", change, cluster.GetName(), schemaErr)
	case slices.ContainsFunc(c.excuses, func(excuse string) bool { return strings.Contains(serverErr.Error(), excuse) }):
		c.missed++
	default:
		c.t.Errorf("%s of %s: only Cluster API refuses it: %v", change, cluster.GetName(), serverErr)
	}
	return serverErr
}

// otherClass matches the changes that make a Cluster one of another class, or of none.
var otherClass = regexp.MustCompile(`^spec\.topology(\.class|\.classRef\.name)? (=|removed)`)

// isDeliberate reports whether the schema is meant to refuse a change that Cluster API accepts. Either the Cluster
// is then not one of the class, or it has a list for a string, which Kubernetes overlooks if the string has a format.
func isDeliberate(change string, schemaErr error) bool {
	return otherClass.MatchString(change) || strings.Contains(schemaErr.Error(), `has type "array", want one of "string`)
}

// compareMutants compares the verdicts on a Cluster, which must be valid, and on every nth of its mutants below a path.
func (c *comparison) compareMutants(cluster *unstructured.Unstructured, below fieldpath.Path, nth int) {
	NewWithT(c.t).Expect(c.compare("no change", cluster)).To(Succeed())

	value, _ := below.Lookup(cluster.Object)
	for i, mutant := range mutantsOf(below, value) {
		if i%nth != 0 {
			continue
		}
		changed := cluster.DeepCopy()
		parent, _ := below[:len(below)-1].Lookup(changed.Object)
		parent.(map[string]any)[below.Last()] = mutant.value
		_ = c.compare(mutant.change, changed) // Either verdict will do.
	}
}

// A mutant is a value with one change.
type mutant struct {
	change string
	value  any
}

// replacements are the values that each part of a Cluster is replaced with.
var replacements = []any{nil, "", "name", int64(0), int64(8), int64(1) << 40, 1.5, true, []any{}, map[string]any{}}

// mutantsOf returns the values that differ from one in a single part, which is replaced, removed, added or repeated.
func mutantsOf(path fieldpath.Path, value any) []mutant {
	var mutants []mutant
	for _, replacement := range replacements {
		mutants = append(mutants, mutant{change: path.String() + " = " + model.JSON(replacement), value: replacement})
	}

	switch typed := value.(type) {
	case map[string]any:
		return append(mutants, mutantsOfMap(path, typed)...)
	case []any:
		return append(mutants, mutantsOfList(path, typed)...)
	default:
		return mutants
	}
}

// mutantsOfMap is mutantsOf for the entries of a map.
func mutantsOfMap(path fieldpath.Path, fields map[string]any) []mutant {
	with := func(key string, value any) map[string]any {
		changed := maps.Clone(fields)
		changed[key] = value
		return changed
	}

	mutants := []mutant{{change: path.Child("unknown").String() + " added", value: with("unknown", "text")}}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		without := maps.Clone(fields)
		delete(without, key)
		mutants = append(mutants, mutant{change: path.Child(key).String() + " removed", value: without})

		for _, inner := range mutantsOf(path.Child(key), fields[key]) {
			mutants = append(mutants, mutant{change: inner.change, value: with(key, inner.value)})
		}
	}
	return mutants
}

// mutantsOfList is mutantsOf for the items of a list.
func mutantsOfList(path fieldpath.Path, items []any) []mutant {
	var mutants []mutant
	for i, item := range items {
		mutants = append(mutants,
			mutant{change: path.Item(i).String() + " removed", value: slices.Delete(slices.Clone(items), i, i+1)},
			mutant{change: path.Item(i).String() + " repeated", value: append(slices.Clone(items), item)},
		)

		for _, inner := range mutantsOf(path.Item(i), item) {
			changed := slices.Clone(items)
			changed[i] = inner.value
			mutants = append(mutants, mutant{change: inner.change, value: changed})
		}
	}
	return mutants
}

// compareValues compares the verdicts on a Cluster with each mutant of the value of each of its variables.
// To save time, the Cluster then has only that variable and those that a function keeps.
func (c *comparison) compareValues(cluster *unstructured.Unstructured, isKept func(name string) bool) {
	all, _, _ := unstructured.NestedSlice(cluster.Object, "spec", "topology", "variables")
	nameOf := fieldpath.Keys("name").Text

	for _, variable := range all {
		others := slices.DeleteFunc(slices.Clone(all), func(other any) bool {
			return !isKept(nameOf(other)) || nameOf(other) == nameOf(variable)
		})
		changed := cluster.DeepCopy()
		NewWithT(c.t).Expect(unstructured.SetNestedSlice(changed.Object, append(others, variable), "spec", "topology", "variables")).To(Succeed())
		changed.SetName("with-" + nonName.ReplaceAllString(strings.ToLower(nameOf(variable)), ""))
		item := fieldpath.Keys("spec", "topology", "variables").Item(len(others))
		c.compareMutants(changed, item.Child("value"), 1)

		fields, _ := item.Lookup(changed.Object)
		delete(fields.(map[string]any), "value")
		_ = c.compare("the value removed", changed) // Either verdict will do.
	}
}

// nonName matches what a Cluster's name cannot have.
var nonName = regexp.MustCompile(`[^a-z0-9]`)
