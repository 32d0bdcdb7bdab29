package convert

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/classcheck/classcheck/internal/engine/driver/conversion"
	"github.com/classcheck/classcheck/internal/migrate/yamledit"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// A Result is an object in both versions.
type Result struct {
	// Old and New are to be compared with each other only. They may have placeholders where a ${VAR} was empty.
	Old, New map[string]any
	Moves    []yamledit.Move
	// Problems are what has to be done by hand. Notes tell of what v1beta2 no longer has.
	Problems, Notes []Remark
}

// A Remark is about a place in the old object.
type Remark struct {
	Path    fieldpath.Path
	Message string
}

func (r *Result) fail(path fieldpath.Path, format string, args ...any) {
	r.Problems = append(r.Problems, Remark{Path: path, Message: fmt.Sprintf(format, args...)})
}

var specPath = fieldpath.Keys("spec")

// Object converts an object, if it is one to convert, and its references to such objects. written is the object before its ${VAR}s were replaced.
func Object(object, written map[string]any) *Result {
	r := &Result{Old: runtime.DeepCopyJSON(object), New: runtime.DeepCopyJSON(object)}
	apiVersion := fieldpath.Keys("apiVersion").Text(object)
	if convert := conversionOf(apiVersion, fieldpath.Keys("kind").Text(object)); convert != nil {
		r.New["apiVersion"] = newAPIVersion(apiVersion)
		delete(r.New, "status")
		c := &objectConverter{Result: r, convert: convert, written: written}
		c.convertSpec()
	}

	// A reference that has a version has to name one that is served.
	for _, leaf := range specPath.Leaves(r.New["spec"]) {
		text, _ := leaf.Value.(string)
		isInValue := slices.ContainsFunc(leaf.Path, func(step fieldpath.Step) bool { return step.Key == "patches" || step.Key == "variables" })
		if leaf.Path.Last() == "apiVersion" && !isInValue && IsOld(text, leaf.Path[:len(leaf.Path)-1].Child("kind").Text(r.New)) {
			setAt(r.New, leaf.Path, newAPIVersion(text))
		}
	}
	return r
}

// An objectConverter converts the spec of one object.
type objectConverter struct {
	*Result
	convert conversion.Func
	written map[string]any
}

// convertSpec fills in the new spec and the moves.
func (c *objectConverter) convertSpec() {
	// A class's patches are converted apart, and its variables stay as they are.
	kept := map[string]any{}
	if spec, isMap := c.Old["spec"].(map[string]any); isMap {
		for _, key := range []string{"patches", "variables"} {
			if spec[key] != nil && !hasVariableMetadata(spec[key]) {
				kept[key] = spec[key]
				delete(spec, key)
			}
		}
		defer maps.Copy(spec, kept)
	}

	c.fillEmptyVariables()
	converted, err := c.convert(c.Old["spec"])
	if err != nil {
		c.fail(specPath, "Cluster API cannot convert this: %v", err)
		return
	}
	for _, leaf := range specPath.Leaves(c.Old["spec"]) {
		c.follow(leaf, converted)
	}

	spec, _ := converted.(map[string]any)
	if spec == nil {
		spec = map[string]any{}
	}
	maps.Copy(spec, runtime.DeepCopyJSON(kept))
	c.New["spec"] = spec
	if len(spec) == 0 {
		delete(c.New, "spec")
	}
}

// hasVariableMetadata reports whether an item of a list has metadata, which is the one field of a variable that v1beta2 renames.
func hasVariableMetadata(list any) bool {
	return slices.ContainsFunc(fieldpath.Path{}.Items(list), func(item fieldpath.Path) bool {
		_, found := item.Child("metadata").Lookup(list)
		return found
	})
}

// hasVariable reports whether the value at a path comes from a ${VAR}.
func (c *objectConverter) hasVariable(path fieldpath.Path) bool {
	for ; len(path) > 0; path = path[:len(path)-1] {
		if value, found := path.Lookup(c.written); found {
			text, _ := value.(string)
			return strings.Contains(strings.ReplaceAll(text, "$$", ""), "${")
		}
	}
	return false
}

// fillEmptyVariables gives a placeholder to each ${VAR} that is empty just now. The conversion would drop it, and with it the user's line.
func (c *objectConverter) fillEmptyVariables() {
	for _, leaf := range specPath.Leaves(c.Old["spec"]) {
		if !model.IsEmpty(leaf.Value) || !c.hasVariable(leaf.Path) {
			continue
		}
		for _, placeholder := range []any{"placeholder", int64(1), true, []any{"placeholder"}, leaf.Value} {
			setAt(c.Old, leaf.Path, placeholder)
			if _, err := c.convert(c.Old["spec"]); err == nil {
				break
			}
		}
	}
}

// follow finds out where one value has gone.
func (c *objectConverter) follow(leaf fieldpath.Leaf, converted any) {
	if value, found := leaf.Path[1:].Lookup(converted); found && model.Equal(value, leaf.Value) {
		return
	}

	destinations := c.destinationsOf(leaf, converted)
	for _, path := range destinations {
		value, found := path[1:].Lookup(converted)
		if !found {
			continue // The value is empty, which is the same as none.
		}
		c.Moves = append(c.Moves, yamledit.Move{From: leaf.Path, To: path})
		if !model.Equal(value, leaf.Value) && c.hasVariable(leaf.Path) {
			c.fail(leaf.Path, "this becomes %s, with a value in another form, so its ${VAR} cannot stay; write the new field, with a ${VAR} of that form", path)
		}
	}

	// A reference's namespace could only ever be the object's own.
	if len(destinations) == 0 && !model.IsEmpty(leaf.Value) && leaf.Path.Last() != "namespace" {
		c.Notes = append(c.Notes, Remark{Path: leaf.Path, Message: "v1beta2 has no such field, so it is dropped, as Cluster API does today"})
	}
}

// destinationsOf returns the paths in the new object that change with one value of the old.
func (c *objectConverter) destinationsOf(leaf fieldpath.Leaf, converted any) []fieldpath.Path {
	altered := runtime.DeepCopyJSON(c.Old)
	setAt(altered, leaf.Path, otherValue(leaf.Value))
	other, err := c.convert(altered["spec"])
	if err != nil {
		return nil
	}

	var paths []fieldpath.Path
	for _, each := range specPath.Leaves(other) {
		if value, _ := each.Path[1:].Lookup(converted); !model.Equal(value, each.Value) {
			paths = append(paths, each.Path)
		}
	}
	return paths
}

// otherValue returns another value of the same form.
func otherValue(value any) any {
	switch typed := value.(type) {
	case bool:
		return !typed
	case int64:
		return typed + 1
	case string:
		if duration, err := time.ParseDuration(typed); err == nil && typed != "0" {
			return (duration + time.Second).String()
		}
		if moment, err := time.Parse(time.RFC3339, typed); err == nil {
			return moment.Add(time.Second).Format(time.RFC3339)
		}
		return "x" + typed
	default:
		return value
	}
}

// setAt replaces the value at a path whose parent exists.
func setAt(root any, path fieldpath.Path, value any) {
	parent, _ := path[:len(path)-1].Lookup(root)
	switch typed := parent.(type) {
	case map[string]any:
		typed[path.Last()] = value
	case []any:
		typed[path[len(path)-1].Index] = value
	}
}

// IsSame reports whether an object in v1beta2 has the spec that Cluster API makes of another, apart from empty values.
func IsSame(old, object map[string]any) bool {
	filled := func(spec any) []fieldpath.Leaf {
		return slices.DeleteFunc(specPath.Leaves(spec), func(leaf fieldpath.Leaf) bool { return model.IsEmpty(leaf.Value) })
	}
	return model.JSON(filled(Object(old, nil).New["spec"])) == model.JSON(filled(object["spec"]))
}
