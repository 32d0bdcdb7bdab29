package lint

import (
	"slices"
	"strconv"

	"github.com/classcheck/classcheck/internal/engine"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/input/gotemplate"
	"github.com/classcheck/classcheck/internal/input/variables"
	"github.com/classcheck/classcheck/internal/model"
)

// maxNeededItems bounds the length to which a list is grown for a patch that reads one of its items.
const maxNeededItems = 20

// WithNeededValues returns the values of a made-up Cluster with all that the patches of a class read without
// testing it. Such a Cluster gets as far as a real one would. The further values are samples of the schema root.
func WithNeededValues(source *input.Class, root *variables.Schema, values map[string]any) map[string]any {
	c := newClass(engine.Run{Class: source})

	// A value that one patch needs may turn on another patch, which has needs of its own.
	for range len(c.patches) + 1 {
		before := values
		for s, reference := range c.references() {
			if len(reference.Name) > 0 && !isBuiltin(reference.Name) && !reference.Tolerant {
				values = s.withValueFor(reference, root, values)
			}
		}
		if model.Equal(before, values) {
			break
		}
	}
	return values
}

// withValueFor returns the values with what one reference needs. It adds nothing if a test keeps the reference from being reached.
func (s *site) withValueFor(reference gotemplate.Reference, root *variables.Schema, values map[string]any) map[string]any {
	walk := variables.Follow(root, reference.Name)
	if walk.Undefined != nil || (len(walk.Optional) == 0 && !slices.ContainsFunc(reference.Name, isIndex)) {
		return values
	}

	filled := values
	for length := 1; length <= len(reference.Name); length++ {
		name := reference.Name[:length]
		schema := variables.Follow(root, name).Schema
		if _, isSet := variables.Values(filled, name); isSet || schema == nil {
			continue
		}

		isOptional := slices.ContainsFunc(walk.Optional, func(optional gotemplate.Name) bool { return len(optional) == length })
		if isOptional && s.isGuarded(reference, name) {
			return values
		}
		filled = withSample(filled, root, name, schema)
	}
	return filled
}

// withSample returns the values with a sample of a schema at a name. For the item of a list, it makes the list long enough.
func withSample(values map[string]any, root *variables.Schema, name gotemplate.Name, schema *variables.Schema) map[string]any {
	parent := name[:len(name)-1]
	list := variables.Follow(root, parent).Schema
	index, err := strconv.Atoi(name[len(name)-1])
	if err != nil || list.Items == nil {
		return variables.With(values, name, variables.Sample(schema, variables.Least))
	}
	if index >= maxNeededItems {
		return values
	}

	longer := *list
	longer.MinItems = new(int64(index + 1))
	longer.Default = nil
	longer.Example = nil
	items, _ := variables.Sample(&longer, variables.Least).([]any)
	if len(items) <= index {
		return values // The schema allows no such item.
	}
	return variables.With(values, parent, items)
}

// isIndex reports whether a step of a name is the index of an item.
func isIndex(step string) bool {
	_, err := strconv.Atoi(step)
	return err == nil
}
