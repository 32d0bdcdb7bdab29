package fieldpath

import (
	"maps"
	"slices"
)

// Lookup returns what stands at p in a decoded JSON value, and whether anything does.
func (p Path) Lookup(value any) (any, bool) {
	for _, step := range p {
		next, found := step.enter(value)
		if !found {
			return nil, false
		}
		value = next
	}
	return value, true
}

// enter returns the item or the field of value that the step leads to.
func (s Step) enter(value any) (any, bool) {
	if !s.InList {
		fields, _ := value.(map[string]any)
		field, found := fields[s.Key]
		return field, found
	}

	list, _ := value.([]any)
	if s.Index < 0 || s.Index >= len(list) {
		return nil, false
	}
	return list[s.Index], true
}

// Text returns the string at p, or "" if there is none.
func (p Path) Text(value any) string {
	found, _ := p.Lookup(value)
	text, _ := found.(string)
	return text
}

// Items returns the paths of the items of the list at p.
func (p Path) Items(value any) []Path {
	found, _ := p.Lookup(value)
	list, _ := found.([]any)

	items := make([]Path, len(list))
	for i := range list {
		items[i] = p.Item(i)
	}
	return items
}

// Find returns the path of the first item of the list at p that has text under key.
func (p Path) Find(value any, key, text string) (Path, bool) {
	found, _ := p.Lookup(value)
	list, _ := found.([]any)
	for i, item := range list {
		fields, _ := item.(map[string]any)
		if itemText, _ := fields[key].(string); itemText == text {
			return p.Item(i), true
		}
	}
	return nil, false
}

// A Leaf is a scalar, an empty map or an empty list, with its place.
type Leaf struct {
	Path  Path
	Value any
}

// Leaves lists the leaves of a value that stands at p, with map keys in sorted order.
func (p Path) Leaves(value any) []Leaf {
	var leaves []Leaf
	switch typed := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(typed)) {
			leaves = append(leaves, p.Child(key).Leaves(typed[key])...)
		}
	case []any:
		for i, item := range typed {
			leaves = append(leaves, p.Item(i).Leaves(item)...)
		}
	}

	if len(leaves) == 0 {
		return []Leaf{{Path: p, Value: value}}
	}
	return leaves
}
