// Package guess chooses values for the ${VAR}s that the user has not given.
//
// A [Template] tells in which fields each variable of a manifest lands. [Values] then takes for each the first value
// that fits those fields: one from the repository's own [Examples], or a made-up one. If Cluster API refuses
// a guess all the same, Values says which it was, and has another to try.
package guess

import (
	"fmt"
	"hash/crc32"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// A Template is a manifest, with what is known of it before its ${VAR}s have values.
type Template struct {
	Source *manifest.Source
	// IsLiteral is set if the manifest is taken as it is written.
	IsLiteral bool
	// Objects have a marker for each ${VAR} that needs a value. A variable has the same marker in all templates.
	Objects []*manifest.Object
	// Optional names the variables that have a default wherever they are used.
	Optional []string

	// markers has the marker of each variable that needs a value, by name. It is empty for one that stands for whole lines.
	markers map[string]string
	// mayBeEmpty marks those of them that have a default wherever they are used, and an empty one somewhere.
	mayBeEmpty map[string]bool
	landings   []landing
}

// A landing is a field into which the value of a variable goes.
type landing struct {
	variable string
	object   *manifest.Object
	path     fieldpath.Path
	// text is the field's value, with the markers in it.
	text string
	// isBare is set if the variable is the whole value and has no quotes, so that it can be a number, a list or a map.
	isBare bool
}

// isWhole reports whether the field holds nothing but the variable.
func (l landing) isWhole() bool { return l.text == Marker(l.variable) }

// Marker returns what stands for a variable in a Template's objects.
// It is a number, so that a field's type tells whether the variable has quotes around it.
func Marker(name string) string {
	return fmt.Sprintf("7%010d", crc32.ChecksumIEEE([]byte(name)))
}

// lineVariable captures a ${VAR} that has a line to itself.
var lineVariable = regexp.MustCompile(`(?m)^[ \t]*\$\{(\w+)\}[ \t]*$`)

// NewTemplate reads a manifest with the given values, and markers for the rest. isForClusterctl says
// that it is sure to be substituted. The template has the objects that are valid, even with an error.
func NewTemplate(source *manifest.Source, given map[string]string, isForClusterctl bool) (*Template, error) {
	if !isForClusterctl {
		if literal, err := Literal(source); err == nil && isMeantLiterally(literal, given) {
			return literal, nil
		}
	}

	t := &Template{Source: source, markers: map[string]string{}, mayBeEmpty: map[string]bool{}}
	t.findVariables(given)
	err := t.read(given)
	if err == nil {
		return t, nil
	}

	// A variable that may be empty, or has a line to itself, may stand for further fields. No marker parses there.
	before := maps.Clone(t.markers)
	for name := range t.mayBeEmpty {
		t.markers[name] = ""
	}
	for _, match := range lineVariable.FindAllStringSubmatch(source.Text(), -1) {
		if t.markers[match[1]] != "" {
			t.markers[match[1]] = ""
		}
	}
	if !maps.Equal(before, t.markers) {
		err = t.read(given)
	}
	return t, err
}

// findVariables gives a marker to each variable that is not given, unless it has a default wherever it is used.
// An empty default does not count, since that often only keeps clusterctl from asking for a value that users have to give.
func (t *Template) findVariables(given map[string]string) {
	isRequired := map[string]bool{}
	for _, use := range (&manifest.File{Text: t.Source.Text()}).Uses() {
		_, isGiven := given[use.Name]
		switch {
		case isGiven:
		case !use.IsOptional:
			t.markers[use.Name] = Marker(use.Name)
			isRequired[use.Name] = true
		case strings.Trim(use.Default, `"'`) == "":
			t.markers[use.Name] = Marker(use.Name)
			t.mayBeEmpty[use.Name] = true
		default:
			t.Optional = append(t.Optional, use.Name)
		}
	}

	maps.DeleteFunc(t.mayBeEmpty, func(name string, _ bool) bool { return isRequired[name] })
	t.Optional = slices.DeleteFunc(t.Optional, func(name string) bool { return isRequired[name] })
}

// Literal returns the template of a manifest that is taken as it is written.
func Literal(source *manifest.Source) (*Template, error) {
	content, err := source.Read(nil, true)
	return &Template{Source: source, IsLiteral: true, Objects: content.Objects}, err
}

// isMeantLiterally reports whether a manifest looks like one that kubectl or Argo CD applies:
// it escapes no ${, and has each ${ in a script, where it is the shell's.
func isMeantLiterally(literal *Template, given map[string]string) bool {
	text := literal.Source.Text()
	isGiven := func(use manifest.Use) bool { return given[use.Name] != "" }
	if strings.Contains(text, "$${") || slices.ContainsFunc((&manifest.File{Text: text}).Uses(), isGiven) {
		return false
	}

	for _, object := range literal.Objects {
		for _, leaf := range fieldpath.Path(nil).Leaves(object.Object) {
			value, _ := leaf.Value.(string)
			if strings.Contains(leaf.Path.String(), "${") || (strings.Contains(value, "${") && !isScript(leaf.Path)) {
				return false
			}
		}
	}
	return true
}

// scriptKey matches the keys below which a text may be a script.
var scriptKey = regexp.MustCompile(`Commands$|^(content|additionalConfig|jsonPatches|data|stringData)$`)

// isScript reports whether the field at a path may hold a script.
func isScript(path fieldpath.Path) bool {
	return slices.ContainsFunc(path, func(step fieldpath.Step) bool { return scriptKey.MatchString(step.Key) })
}

// read substitutes the markers, and finds where they land.
func (t *Template) read(given map[string]string) error {
	values := maps.Clone(t.markers)
	maps.Copy(values, given)
	content, err := t.Source.Read(values, false)

	t.Objects = nil
	t.landings = nil
	for _, object := range content.Objects {
		fields, _ := t.markersAsText(object.Object).(map[string]any)
		marked := object.WithContent(&unstructured.Unstructured{Object: fields})
		t.Objects = append(t.Objects, marked)

		for _, leaf := range fieldpath.Path(nil).Leaves(object.Object) {
			t.addLandings(marked, leaf)
		}
	}
	return err
}

// markersAsText returns a copy of a value in which each marker is a string, so that names can be read and compared.
func (t *Template) markersAsText(value any) any {
	switch typed := value.(type) {
	case map[string]any:
		fields := make(map[string]any, len(typed))
		for key, field := range typed {
			fields[key] = t.markersAsText(field)
		}
		return fields
	case []any:
		items := make([]any, len(typed))
		for i, item := range typed {
			items[i] = t.markersAsText(item)
		}
		return items
	case int64:
		if text := strconv.FormatInt(typed, 10); t.VariableOf(text) != "" {
			return text
		}
	}
	return value
}

// addLandings records the variables whose markers are in one leaf of an object.
func (t *Template) addLandings(object *manifest.Object, leaf fieldpath.Leaf) {
	text, isText := leaf.Value.(string)
	if !isText {
		text = model.JSON(leaf.Value)
	}

	for _, name := range slices.Sorted(maps.Keys(t.markers)) {
		if marker := t.markers[name]; marker != "" && strings.Contains(text, marker) {
			t.landings = append(t.landings, landing{variable: name, object: object, path: leaf.Path, text: text, isBare: !isText && text == marker})
		}
	}
}

// VariableOf returns the variable whose marker a text is, or "".
func (t *Template) VariableOf(text string) string {
	for name, marker := range t.markers {
		if marker == text && marker != "" {
			return name
		}
	}
	return ""
}

// BareVariables describes each place at which a variable stands without quotes.
func (t *Template) BareVariables() []string {
	var places []string
	for _, l := range t.landings {
		if l.isBare {
			places = append(places, l.object.Title()+" "+l.path.String())
		}
	}
	return places
}

// Unmarked returns a text of the template's objects with ${VAR} in the place of each marker.
func (t *Template) Unmarked(text string) string {
	for name, marker := range t.markers {
		if marker != "" {
			text = strings.ReplaceAll(text, marker, "${"+name+"}")
		}
	}
	return text
}
