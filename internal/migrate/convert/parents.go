package convert

import (
	"slices"
	"strings"

	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// The functions in this file add the parents that operations need. v1beta2 stores no empty
// map or list, so a template has lost those. One that a patch adds must not stay empty either.

// A need is a map or a list that some operations write into, and that one target lacks.
type need struct {
	target *target
	path   fieldpath.Path
	users  []*operation
	// mayExist is set if a patch that does not always run writes the whole of it first.
	mayExist bool
}

// addParents adds one missing parent after the other, each before those below it.
func (c *patchConverter) addParents() {
	// A parent that has been added is not looked at again.
	isMet := map[*target]map[string]bool{}
	for _, t := range c.targets {
		isMet[t] = map[string]bool{}
	}

	for {
		var needs []need
		for _, t := range c.targets {
			if n, found := c.firstNeed(t, isMet[t]); found && (len(needs) == 0 || (n.path.Equal(needs[0].path) && n.users[0] == needs[0].users[0])) {
				needs = append(needs, n)
			}
		}
		if len(needs) == 0 {
			return
		}

		for _, n := range needs {
			isMet[n.target][n.path.String()] = true
		}
		c.meet(needs)
	}
}

// firstNeed returns the first parent that a target lacks.
func (c *patchConverter) firstNeed(t *target, isMet map[string]bool) (need, bool) {
	operations := c.operationsOn(t)
	for i, o := range operations {
		path := pathOf(o.Path)
		for length := 1; length < len(path) && o.Op == opAdd && t.template != nil; length++ {
			parent := path[:length]
			if isMet[parent.String()] || hasItem(parent) || t.schemaAt(newVersion, parent) == nil || exists(t, parent, o, operations[:i]) {
				continue
			}

			n := need{target: t, path: parent}
			for j, other := range operations {
				otherPath := pathOf(other.Path)
				if j >= i && other.Op == opAdd && len(otherPath) > length && otherPath.HasPrefix(parent) {
					n.users = append(n.users, other)
				}
				n.mayExist = n.mayExist || (j < i && (parent.HasPrefix(otherPath) || otherPath.HasPrefix(parent)) && other.condition() != "" && other.from != nil)
			}
			return n, true
		}
	}
	return need{}, false
}

// exists reports whether a path is sure to be there when an operation runs. What a valueFrom has written above it is taken to have it.
func exists(t *target, path fieldpath.Path, o *operation, earlier []*operation) bool {
	for _, other := range slices.Backward(earlier) {
		otherPath := pathOf(other.Path)
		hasRun := other.condition() == "" || other.condition() == o.condition()
		if !hasRun || !path.HasPrefix(otherPath) {
			continue
		}
		_, isInLiteral := path[len(otherPath):].Lookup(other.literal())
		return other.Op != opRemove && (other.ValueFrom != nil || isInLiteral)
	}
	return t.has(path)
}

// meet adds one parent for some targets whose first operation to need it is the same.
func (c *patchConverter) meet(needs []need) {
	first := needs[0].users[0]
	var users []*operation
	isInline := len(needs) == len(first.definition.targets)
	for _, n := range needs {
		users = append(users, n.users...)
		isInline = isInline && !n.mayExist
	}

	creation := func() *operation {
		value := "{}"
		if needs[0].target.schemaAt(newVersion, needs[0].path).Type == "array" {
			value = "[]"
		}
		return &operation{Op: opAdd, Path: pointerOf(needs[0].path), Value: []byte(value)}
	}
	if isInline && (first.condition() == "" || !slices.ContainsFunc(users, func(o *operation) bool { return o.condition() != first.condition() })) {
		c.replace(first, creation(), first)
		return
	}

	// The parent has to be there before any patch that may write it.
	position := slices.Index(c.patches, first.definition.patch)
	for _, n := range needs {
		for _, o := range c.operationsOn(n.target) {
			if pathOf(o.Path).Equal(n.path) {
				position = min(position, slices.Index(c.patches, o.definition.patch))
			}
		}
	}

	last := needs[0].path.Last()
	byCondition := map[string]*patch{}
	for _, n := range needs {
		condition := c.anyOf(n.users)
		if byCondition[condition] == nil {
			description := "Adds the empty " + last + " that later patches write into. v1beta2 stores nothing that is empty."
			byCondition[condition] = &patch{Name: c.unusedName("create" + strings.ToUpper(last[:1]) + last[1:]), Description: description, EnabledIf: condition}
			c.patches = slices.Insert(c.patches, position, byCondition[condition])
		}
		byCondition[condition].addDefinition(n.target, creation())
	}
}
