package guess

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/version"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/input/crd"
	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/input/variables"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// Options say what is known when the values for some templates are chosen.
type Options struct {
	Templates []*Template
	// Objects are those of the templates' objects that are judged. The fields of the others do not count.
	Objects []*manifest.Object
	// Given are the user's own values, and those that must not be guessed.
	Given    map[string]string
	Examples Examples
	// SchemaOf returns the schema of a kind, or nil.
	SchemaOf func(schema.GroupVersionKind) *crd.Schema
	// Variables describes the topology variables of the Clusters. It may be nil.
	Variables *variables.Schema
}

// A Guess is a value for one ${VAR}.
type Guess struct {
	Name, Value string
	// File is the example that the value is from. It is empty for a made-up value.
	File string
	// IsDefault is set if the value is left empty, so that the template's own empty default applies.
	IsDefault bool
}

// Values has a guess for each variable that needs a value and was given none.
type Values struct {
	options Options
	// candidates has the guesses that are left for each variable. The first is in use.
	candidates map[string][]Guess
	landings   []landing
}

// NewValues makes the first guess for each variable.
func NewValues(options Options) *Values {
	v := &Values{options: options, candidates: map[string][]Guess{}}
	for _, template := range options.Templates {
		for _, l := range template.landings {
			if _, isGiven := options.Given[l.variable]; !isGiven && slices.Contains(options.Objects, l.object) {
				v.landings = append(v.landings, l)
			}
		}
	}

	for _, template := range options.Templates {
		for name, marker := range template.markers {
			_, isGiven := options.Given[name]
			switch {
			case isGiven || v.candidates[name] != nil:
			case marker == "":
				v.candidates[name] = []Guess{{Name: name}}
			default:
				v.candidates[name] = v.candidatesFor(name)
			}
		}
	}
	return v
}

// All returns the given values and the guesses.
func (v *Values) All() map[string]string {
	all := map[string]string{}
	maps.Copy(all, v.options.Given)
	for name, guesses := range v.candidates {
		all[name] = guesses[0].Value
	}
	return all
}

// Guesses returns the guesses that are in use, sorted by name.
func (v *Values) Guesses() []Guess {
	var guesses []Guess
	for _, name := range slices.Sorted(maps.Keys(v.candidates)) {
		guesses = append(guesses, v.candidates[name][0])
	}
	return guesses
}

// Without returns the values with the next guess for each of some variables. It returns nil if none of them has another.
func (v *Values) Without(names []string) *Values {
	next := &Values{options: v.options, candidates: maps.Clone(v.candidates), landings: v.landings}
	isChanged := false
	for _, name := range names {
		if len(v.candidates[name]) > 1 {
			next.candidates[name] = v.candidates[name][1:]
			isChanged = true
		}
	}
	if !isChanged {
		return nil
	}
	return next
}

// Preferring returns the values with each of some other guesses in place of its own, if it fits the variable's fields.
func (v *Values) Preferring(others []Guess) *Values {
	next := &Values{options: v.options, candidates: maps.Clone(v.candidates), landings: v.landings}
	for _, other := range others {
		misfits := func(l landing) bool { return l.variable == other.Name && !v.fits(other.Value, l) }
		if v.candidates[other.Name] != nil && other.Value != "" && !slices.ContainsFunc(v.landings, misfits) {
			next.candidates[other.Name] = []Guess{other}
		}
	}
	return next
}

// Required returns the names of the guessed variables that have no default, and for which clusterctl has no value of its own.
func (v *Values) Required() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(v.candidates)), func(name string) bool {
		_, isSupplied := manifest.SuppliedByClusterctl(name)
		return isSupplied || !v.isRequired(name)
	})
}

// isRequired reports whether any template uses a variable without a default.
func (v *Values) isRequired(name string) bool {
	return slices.ContainsFunc(v.options.Templates, func(t *Template) bool { return t.markers[name] != "" && !t.mayBeEmpty[name] })
}

// SetsReplicas reports whether the number of any machines is a guess.
func (v *Values) SetsReplicas() bool {
	return slices.ContainsFunc(v.landings, func(l landing) bool { return l.path.Last() == "replicas" })
}

// candidatesFor returns the guesses that fit all fields of a variable or, if none does, the best made-up one.
func (v *Values) candidatesFor(name string) []Guess {
	var landings []landing
	var schemas []*crd.Schema
	var allChoices []string
	for _, l := range v.landings {
		if l.variable != name {
			continue
		}
		landings = append(landings, l)
		if field := v.schemaAt(l); field != nil && l.isWhole() {
			schemas = append(schemas, field)
		}
		choices, _ := v.choicesAt(l)
		allChoices = append(allChoices, choices...)
	}

	var all []Guess
	for _, example := range v.options.Examples {
		if value, isUsable := usableValue(name, example.values[name]); isUsable {
			all = append(all, Guess{Name: name, Value: value, File: example.Path})
		}
	}
	firstMadeUp := len(all)
	if !v.isRequired(name) {
		chosen := 0
		if len(v.options.Examples) > 0 && v.options.Examples[0].isFinal && v.options.Examples[0].values[name] != "" {
			chosen = 1
		}
		all = slices.Insert(all, min(chosen, len(all)), Guess{Name: name, IsDefault: true})
	}
	for _, value := range slices.Concat(madeUpValues(name, schemas, v.kubernetesVersions()), allChoices) {
		// Reports hide all that is like a Secret's value, so that must not be like the variable's name.
		if slices.ContainsFunc(landings, isInSecret) {
			value = strings.Replace(value, madeUpWord(name), "x"+Marker(name), 1)
		}
		all = append(all, Guess{Name: name, Value: value})
	}

	var fitting []Guess
	for _, guess := range all {
		isRepeat := slices.ContainsFunc(fitting, func(other Guess) bool { return other.Value == guess.Value })
		misfits := func(l landing) bool { return !v.fits(guess.Value, l) }
		if guess.IsDefault || (!isRepeat && !slices.ContainsFunc(landings, misfits)) {
			fitting = append(fitting, guess)
		}
	}
	if len(fitting) == 0 {
		return all[firstMadeUp : firstMadeUp+1]
	}
	return fitting
}

// isInSecret reports whether a landing is in a Secret's data.
func isInSecret(l landing) bool {
	return l.object.GetKind() == "Secret" && l.path[0].Key != "metadata"
}

// choicesAt returns the values that turn the text around a variable into one that its field lists.
// It returns false if the field has no such list, or if the text is not known.
func (v *Values) choicesAt(l landing) ([]string, bool) {
	field := v.schemaAt(l)
	if field == nil || len(field.Enum) == 0 || l.isWhole() || v.hasOtherVariable(l) || strings.Count(l.text, Marker(l.variable)) > 1 {
		return nil, false
	}

	before, after, _ := strings.Cut(l.text, Marker(l.variable))
	var choices []string
	for _, allowed := range field.Enum {
		rest, hasBefore := strings.CutPrefix(strings.Trim(string(allowed.Raw), `"`), before)
		choice, hasAfter := strings.CutSuffix(rest, after)
		if hasBefore && hasAfter && choice != "" {
			choices = append(choices, choice)
		}
	}
	return choices, true
}

// minorVersion captures the minor in a label such as stable-1.35, which an e2e suite turns into a version.
var minorVersion = regexp.MustCompile(`^[a-z/]+-(1\.\d+)$`)

// usableValue returns an example's value as a template can take it.
func usableValue(name, value string) (string, bool) {
	if !isKubernetesVersion(name) {
		return value, value != ""
	}
	if match := minorVersion.FindStringSubmatch(value); match != nil {
		return "v" + match[1] + ".0", true
	}
	_, err := version.ParseSemantic(value)
	return value, err == nil
}

// kubernetesVersions returns the made-up versions that the objects' class and control plane should accept.
func (v *Values) kubernetesVersions() []string {
	suffix := ""
	for _, object := range v.options.Objects {
		listed := fieldpath.Keys("spec", "kubernetesVersions").Items(object.Object)
		if len(listed) > 0 {
			return []string{listed[len(listed)-1].Text(object.Object)}
		}
		if strings.Contains(object.GetKind(), "ControlPlane") {
			suffix = input.VersionSuffix(object.GetKind())
		}
	}
	return slices.Compact([]string{input.ExampleVersion + suffix, input.ExampleVersion})
}

// fits reports whether a value is one that the field of a landing takes, as far as that can be told without a server.
func (v *Values) fits(value string, l landing) bool {
	var landed any = strings.ReplaceAll(l.text, Marker(l.variable), value)
	if l.isBare {
		data, err := kubeyaml.YAMLToJSON([]byte(value))
		if err != nil || utiljson.Unmarshal(data, &landed) != nil || landed == nil {
			return false
		}
	}

	// Quotes inside quotes would end the text.
	if !l.isBare && l.isWhole() && strings.HasPrefix(value, `"`) {
		return false
	}
	if l.isBare && slices.Contains(labelFields, l.path.Last()) {
		_, isMap := landed.(map[string]any)
		return isMap
	}
	if l.path.Equal(fieldpath.Keys("metadata", "name")) || l.path.Equal(fieldpath.Keys("metadata", "namespace")) {
		name, _ := landed.(string)
		return len(validation.IsDNS1123Subdomain(name)) == 0
	}
	// A value in a list's brackets may be several items.
	if l.isBare && l.path[len(l.path)-1].InList && strings.Contains(value, ",") {
		return true
	}
	// The markers of further variables would spoil the test.
	if !l.isWhole() && v.hasOtherVariable(l) {
		return true
	}
	return len(crd.Check(v.schemaAt(l), landed)) == 0
}

// labelFields hold maps of texts. A CRD has no schema for those of an object's own metadata.
var labelFields = []string{"labels", "annotations"}

// hasOtherVariable reports whether another variable lands in the same field.
func (v *Values) hasOtherVariable(l landing) bool {
	return slices.ContainsFunc(v.landings, func(other landing) bool {
		return other.variable != l.variable && other.object == l.object && other.path.Equal(l.path)
	})
}

// schemaAt returns the schema of the field of a landing, or nil if that is not known.
func (v *Values) schemaAt(l landing) *crd.Schema {
	variable := topologyVariable(l)
	if variable == nil {
		return crd.At(v.options.SchemaOf(l.object.GroupVersionKind()), l.path)
	}

	// The two kinds of schema have the same keywords.
	var root crd.Schema
	if v.options.Variables == nil || json.Unmarshal([]byte(model.JSON(v.options.Variables.Properties[variable[0].Key])), &root) != nil {
		return nil
	}
	return crd.At(&root, variable[1:])
}

// topologyVariable returns the name of the Cluster's variable that a landing is in, followed by the path inside its value.
// It returns nil for any other landing.
func topologyVariable(l landing) fieldpath.Path {
	if !l.path.HasPrefix(fieldpath.Keys("spec", "topology")) {
		return nil
	}
	for i := 2; i < len(l.path); i++ {
		list := l.path[i-2].Key
		if l.path[i].Key == "value" && (list == "variables" || list == "overrides") {
			name := l.path[:i].Child("name").Text(l.object.Object)
			return fieldpath.Keys(name).Join(l.path[i+1:])
		}
	}
	return nil
}
