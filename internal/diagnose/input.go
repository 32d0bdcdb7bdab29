package diagnose

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/classcheck/classcheck/internal/crd"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/manifest"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/suggest"
)

// Refused explains why the server did not take one of the user's objects.
func Refused(object *manifest.Object, class *input.Class, status metav1.Status) []model.Problem {
	var problems []model.Problem
	for _, cause := range causesOf(status) {
		path := resolve(object.Object, cause.field)
		problems = append(problems, At(object, model.StageAdmit, path, cause.message+hint(object, class, path, cause.message)))
	}
	return problems
}

var (
	unknownField = regexp.MustCompile(`^unknown field (".*")$`)
	deprecated   = regexp.MustCompile(`^(\S+/v\w+) \w+ is deprecated; use (\S+/v\w+) `)
)

// Warned places one of the server's warnings about one of the user's objects.
func Warned(object *manifest.Object, class *input.Class, warning string) model.Notice {
	if versions := deprecated.FindStringSubmatch(warning); versions != nil {
		return model.Notef(model.Position{}, "%s is deprecated; use %s", versions[1], versions[2])
	}
	if quoted := unknownField.FindStringSubmatch(warning); quoted != nil {
		field, _ := strconv.Unquote(quoted[1])
		path := resolve(object.Object, field)
		message := "unknown field, which the server drops" + fieldHint(class.Schema(object.GroupVersionKind()), path)
		return model.Notice{Kind: model.UnknownField, Problem: At(object, "", path, message)}
	}
	return model.Notice{Kind: model.Warning, Problem: object.Problem("", nil, warning)}
}

// namedLists are those whose items users know by name, with the key that holds it.
var namedLists = map[string][]string{
	"variables": {"name"}, "overrides": {"name"}, "machineDeployments": {"name", "class"}, "machinePools": {"name", "class"},
}

// At describes a problem at a path, calling patches, variables and workers by name and not by index.
func At(object *manifest.Object, stage model.Stage, path model.Path, message string) model.Problem {
	problem := object.Problem(stage, path, message)
	if patches := model.Keys("spec", "patches"); object.GetKind() == "ClusterClass" && len(path) > len(patches) && path.HasPrefix(patches) {
		if problem.Patch = path[:len(patches)+1].Child("name").Text(object.Object); problem.Patch != "" {
			problem.Field = path[len(patches)+1:].String()
			return problem
		}
	}
	for i, step := range slices.Backward(path) {
		if !step.InList || i == 0 {
			continue
		}
		for _, key := range namedLists[path[i-1].Key] {
			if name := path[:i+1].Child(key).Text(object.Object); name != "" {
				problem.Field = path[:i].String() + "[" + name + "]" + strings.TrimPrefix(problem.Field, path[:i+1].String())
				break
			}
		}
	}
	return problem
}

var (
	undeclaredInPatch = regexp.MustCompile(`variable with name (\S+) cannot be found`)
	unknownWorker     = regexp.MustCompile(`(MachineDeployment|MachinePool)Class with name "([^"]*)" does not exist`)
	unknownProperty   = regexp.MustCompile(`"([^",]*)[^"]*" field\(s\) are not specified in the variable schema of variable "([^"]*)"`)
	unsupportedValue  = regexp.MustCompile(`^Unsupported value: "(?:\\")?([^"\\]*)(?:\\")?": supported values: (.*)$`)
)

// hint names what the user may have meant.
func hint(object *manifest.Object, class *input.Class, path model.Path, message string) string {
	variables := class.Texts(model.Keys("spec", "variables"), "name")
	workerClasses := func(list string) []string { return class.Texts(model.Keys("spec", "workers", list), "class") }
	if match := undeclaredInPatch.FindStringSubmatch(message); match != nil {
		name, _, _ := strings.Cut(match[1], ".")
		return suggest.Hint(name, variables)
	}
	if match := unknownWorker.FindStringSubmatch(message); match != nil {
		return suggest.Hint(match[2], workerClasses("m"+match[1][1:]+"s"))
	}
	if match := unknownProperty.FindStringSubmatch(message); match != nil {
		return propertyHint(class, match[2], match[1])
	}
	if match := unsupportedValue.FindStringSubmatch(message); match != nil {
		return suggest.Hint(match[1], strings.Split(strings.ReplaceAll(match[2], `"`, ""), ", "))
	}
	switch {
	case strings.HasSuffix(message, "variable is not defined"):
		return suggest.Hint(path.Child("name").Text(object.Object), variables)
	case strings.Contains(message, "selector is enabled but"):
		return selectorHint(class, path, slices.Concat(workerClasses("machineDeployments"), workerClasses("machinePools")))
	default:
		return ""
	}
}

func propertyHint(class *input.Class, variable, property string) string {
	path, _ := class.VariablePath(variable)
	path = path.Child("schema", "openAPIV3Schema")
	steps := resolve(nil, property)
	for _, step := range steps[:len(steps)-1] {
		if step.InList {
			path = path.Child("items")
		} else {
			path = path.Child("properties", step.Key)
		}
	}
	found, _ := path.Child("properties").Lookup(class.Object.Object)
	properties, _ := found.(map[string]any)
	names := make([]string, 0, len(properties))
	for name := range properties {
		names = append(names, name)
	}
	return suggest.Hint(steps.Last(), names)
}

// selectorHint compares a selector that matches nothing with the class's templates and worker classes.
func selectorHint(class *input.Class, path model.Path, workerClasses []string) string {
	if name := path.Text(class.Object.Object); name != "" && !slices.Contains(workerClasses, name) {
		return suggest.Hint(name, workerClasses)
	}
	selector := path[:slices.IndexFunc(path, func(step model.Step) bool { return step.Key == "selector" })+1]
	apiVersion, kind := selector.Child("apiVersion").Text(class.Object.Object), selector.Child("kind").Text(class.Object.Object)
	var kinds []string
	for _, template := range class.Templates {
		if template.GetKind() == kind && template.GetAPIVersion() != apiVersion {
			return "; the selector says " + apiVersion + ", but the " + kind + " is " + template.GetAPIVersion()
		}
		kinds = append(kinds, template.GetKind())
	}
	if slices.Contains(kinds, kind) {
		return ""
	}
	return suggest.Hint(kind, kinds)
}

// renamedInV1Beta2 covers the renames that are too far apart for a guess.
var renamedInV1Beta2 = map[string]string{
	"ref": "templateRef", "class": "classRef", "machineHealthCheck": "healthCheck", "namingStrategy": "naming",
}

// fieldHint suggests a field beside, or just below, the place of an unknown one.
func fieldHint(schema *crd.Schema, path model.Path) string {
	if len(path) == 0 {
		return ""
	}
	parent, name := path[:len(path)-1], path.Last()
	siblings := crd.FieldsAt(schema, parent)
	if renamed := renamedInV1Beta2[name]; slices.Contains(siblings, renamed) {
		return "; v1beta2 calls it " + strconv.Quote(renamed)
	}
	if hint := suggest.Hint(name, siblings); hint != "" {
		return hint
	}
	for level, depth := []model.Path{nil}, 0; depth < 2; depth++ {
		var next, places []model.Path
		for _, above := range level {
			for _, field := range crd.FieldsAt(schema, parent.Join(above)) {
				if next = append(next, above.Child(field)); crd.At(schema, parent.Join(above).Child(field, name)) != nil {
					places = append(places, above.Child(field))
				}
			}
		}
		if len(places) == 1 {
			return "; does it belong under " + places[0].String() + "?"
		}
		level = next
	}
	return ""
}

// IsAboutClass recognises the warning that a Cluster gets while its class is missing or broken.
func IsAboutClass(warning string) bool { return strings.HasPrefix(warning, "Cluster refers to ClusterClass") }
