package convert

import (
	"regexp"
	"slices"
	"strings"

	"github.com/classcheck/classcheck/internal/input/crd"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// argumentFields are maps in v1beta1, and lists of names and values in v1beta2.
var argumentFields = []string{"extraArgs", "kubeletExtraArgs"}

// moved returns the operations that do in v1beta2 what one does in v1beta1. One for a single argument is only marked as such.
func (c *patchConverter) moved(o *operation) []*operation {
	t := o.definition.targets[0]
	path := pathOf(o.Path)
	old := t.schemaAt(oldVersion, path)
	switch {
	case len(path) > 1 && slices.Contains(argumentFields, path[len(path)-2].Key):
		o.argument = path.Last()
		o.Path = pointerOf(path[:len(path)-1])
		return []*operation{o}
	case old == nil || hasItem(path):
		// Today's server drops the first, and no item of a list has changed.
		return []*operation{o}
	case o.Value != nil:
		return c.movedLiteral(o, path)
	case t.schemaAt(newVersion, path) == nil:
		return c.movedField(o, path)
	case o.ValueFrom != nil:
		c.convertValueFrom(o, path)
	}

	if o.Op == opReplace && !everyTargetHas(o, path) {
		o.Op = opAdd
	}
	return []*operation{o}
}

// everyTargetHas reports whether each template of an operation has a value at a path. One that was empty is gone.
func everyTargetHas(o *operation, path fieldpath.Path) bool {
	return !slices.ContainsFunc(o.definition.targets, func(t *target) bool { return !t.has(path) })
}

// movedLiteral converts an operation's value as a part of a template. Some of it may end up elsewhere.
func (c *patchConverter) movedLiteral(o *operation, path fieldpath.Path) []*operation {
	t := o.definition.targets[0]
	isKept := t.schemaAt(newVersion, path) != nil && len(changedKeys(t.schemaAt(oldVersion, path), t.schemaAt(newVersion, path))) == 0
	isArguments := slices.Contains(argumentFields, path.Last())
	if !everyTargetHas(o, path) {
		o.Op = opAdd
	}
	if value := o.literal(); isKept && !isArguments && !isEmptyCollection(value) {
		return []*operation{o}
	}

	converted, err := t.convertedWith(path, o.literal())
	if err != nil {
		c.fail(o.from, "Cluster API cannot convert this value as it is written; write it for v1beta2 by hand")
		return []*operation{o}
	}

	var operations []*operation
	value, stays := path.Lookup(converted)
	switch {
	case stays:
		o.Value = []byte(model.JSON(value))
		operations = append(operations, o)
	case everyTargetHas(o, path):
		// An empty value has replaced the template's, and v1beta2 allows none.
		operations = append(operations, &operation{Op: opRemove, Path: o.Path, from: o.from})
	}

	for _, leaf := range specPath.Leaves(converted["spec"]) {
		if leaf.Value != nil && !leaf.Path.HasPrefix(path) && !isEmptyCollection(leaf.Value) {
			operations = append(operations, &operation{Op: opAdd, Path: pointerOf(leaf.Path), Value: []byte(model.JSON(leaf.Value)), from: o.from})
		}
	}
	return operations
}

// isEmptyCollection reports whether a value is a list or a map with nothing in it.
func isEmptyCollection(value any) bool { return model.JSON(value) == "{}" || model.JSON(value) == "[]" }

// probeDuration is a value with which a field's destination is looked for. As a duration it becomes probeSeconds.
const (
	probeDuration = "5m"
	probeSeconds  = int64(300)
)

// movedField converts an operation without a literal value, for a field that v1beta2 has elsewhere or not at all.
func (c *patchConverter) movedField(o *operation, path fieldpath.Path) []*operation {
	t := o.definition.targets[0]
	probes := map[string]any{"string": probeDuration, "integer": int64(1), "boolean": true, "": int64(1)}
	probe, isScalar := probes[t.schemaAt(oldVersion, path).Type]
	converted, err := t.convertedWith(path, probe)
	if !isScalar || err != nil {
		c.fail(o.from, "v1beta2 has the fields of %s in other places; write an operation for each by hand", path.Last())
		return []*operation{o}
	}

	var operations []*operation
	for _, leaf := range specPath.Leaves(converted["spec"]) {
		if leaf.Value != probe && leaf.Value != probeSeconds {
			continue
		}
		next := &operation{Op: opAdd, Path: pointerOf(leaf.Path), ValueFrom: o.ValueFrom, from: o.from}
		switch {
		case o.Op == opRemove:
			next.Op = opRemove
		case leaf.Value == probeSeconds:
			next.ValueFrom = c.inSeconds(o)
		}
		operations = append(operations, next)
	}

	if len(operations) == 0 {
		c.Notes = append(c.Notes, Remark{Path: o.from, Message: "v1beta2 has no such field, so the operation is dropped; it has no effect today"})
	}
	return operations
}

// withUnit captures a template that is one action, and perhaps the unit of a duration.
var withUnit = regexp.MustCompile(`^["']?\{\{-?\s*([^{}]+?)\s*-?\}\}([smh]?)["']?$`)

// inSeconds returns a valueFrom that gives the seconds of an operation's duration.
func (c *patchConverter) inSeconds(o *operation) *valueFrom {
	expression, isSimple := fieldExpression(o.ValueFrom.Variable)
	unit := ""
	if match := withUnit.FindStringSubmatch(strings.TrimSpace(o.ValueFrom.Template)); match != nil {
		expression, unit, isSimple = parenthesised(match[1]), match[2], true
	}

	switch {
	case !isSimple:
		c.fail(o.from, "this duration is a number of seconds in v1beta2; rewrite the template by hand")
		return o.ValueFrom
	case unit == "":
		// Templates have no function that parses a duration, but they can add one to the start of 1970.
		return &valueFrom{Template: `{{ toDate "2006Z07" "1970Z" | mustDateModify ` + expression + ` | unixEpoch }}`}
	default:
		return &valueFrom{Template: "{{ mul " + expression + " " + map[string]string{"s": "1", "m": "60", "h": "3600"}[unit] + " }}"}
	}
}

// convertValueFrom rewrites the value of an operation whose path stays.
func (c *patchConverter) convertValueFrom(o *operation, path fieldpath.Path) {
	isArguments := slices.Contains(argumentFields, path.Last())
	if o.ValueFrom.Variable != "" {
		if expression, isSimple := fieldExpression(o.ValueFrom.Variable); isArguments && isSimple {
			o.ValueFrom = &valueFrom{Template: "{{- range $name, $value := " + expression + " }}\n- name: {{ $name | quote }}\n  value: {{ $value | quote }}\n{{- end }}\n"}
		}
		return
	}

	t := o.definition.targets[0]
	for _, key := range changedKeys(t.schemaAt(oldVersion, path), t.schemaAt(newVersion, path)) {
		if !slices.Contains(argumentFields, key) && regexp.MustCompile(`(?m)^\s*`+key+`:`).MatchString(o.ValueFrom.Template) {
			c.fail(o.from, "the template writes %s, which v1beta2 has elsewhere or not at all; rewrite it by hand", key)
		}
	}

	template, isConverted := withArgumentLists(o.ValueFrom.Template, isArguments)
	if !isConverted {
		c.fail(o.from, "the template's arguments have to become a list of names and values, sorted by name; rewrite it by hand")
		return
	}
	o.ValueFrom = &valueFrom{Template: template}
}

// changedKeys returns the names of the fields at any depth of an old schema that the new one lacks, or has with another type.
func changedKeys(old, current *crd.Schema) []string {
	var keys []string
	for name, property := range old.Properties {
		successor, exists := current.Properties[name]
		if !exists || successor.Type != property.Type {
			keys = append(keys, name)
			continue
		}
		keys = append(keys, changedKeys(&property, &successor)...)
	}
	return slices.Compact(slices.Sorted(slices.Values(keys)))
}
