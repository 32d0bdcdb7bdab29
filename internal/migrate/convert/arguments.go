package convert

import (
	"maps"
	"slices"
	"strings"

	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// The functions in this file convert the operations that set or remove one argument.
//
// Cluster API's conversion sorts the arguments by name, and another order would replace the machines. A patch can add
// an item only at the start or the end of a list. Where that cannot keep the order, one template builds the whole list.

// convertArguments converts the operations of each list of arguments.
func (c *patchConverter) convertArguments() {
	for _, o := range c.operations() {
		if strings.Contains(o.argument, "${") {
			c.fail(o.from, "the argument's place in the sorted list depends on a ${VAR}; add it to the list by hand")
		}
	}

	for {
		operations := c.operations()
		index := slices.IndexFunc(operations, func(o *operation) bool { return o.argument != "" })
		if index < 0 {
			return
		}

		pointer := operations[index].Path
		ofList := slices.DeleteFunc(operations, func(o *operation) bool { return !pathOf(pointer).HasPrefix(pathOf(o.Path)) })
		if ends, isPlain := c.endsFor(pointer, ofList); isPlain {
			for o, end := range ends {
				c.makeInsertion(o, end)
			}
		} else {
			c.merge(pointer, ofList)
		}
	}
}

// argumentsIn returns the arguments of a list in v1beta2 by name.
func argumentsIn(list any) map[string]any {
	arguments := map[string]any{}
	for _, item := range (fieldpath.Path{}).Items(list) {
		arguments[item.Child("name").Text(list)], _ = item.Child("value").Lookup(list)
	}
	return arguments
}

// argumentsWrittenBy returns the arguments that an operation on a whole list, or on a map above it, leaves in the list. It is false if a valueFrom decides.
func argumentsWrittenBy(o *operation, pointer string) (map[string]any, bool) {
	list, _ := pathOf(pointer)[len(pathOf(o.Path)):].Lookup(o.literal())
	return argumentsIn(list), o.ValueFrom == nil
}

// endsFor returns the end of the list, "-" or "0", at which each operation can add its argument.
// It is false if that does not keep the list sorted and free of repeats, whichever patches run.
func (c *patchConverter) endsFor(pointer string, operations []*operation) (map[*operation]string, bool) {
	canAppend := map[*operation]bool{}
	canPrepend := map[*operation]bool{}
	for _, o := range operations {
		canAppend[o] = o.Op != opRemove
		canPrepend[o] = o.Op != opRemove
	}

	for _, t := range c.targets {
		list, _ := pathOf(pointer).Lookup(t.template)
		possible := argumentsIn(list)
		isKnown := true
		for _, o := range operations {
			if !slices.Contains(o.definition.targets, t) {
				continue
			}
			if o.argument == "" {
				written, isLiteral := argumentsWrittenBy(o, pointer)
				isKnown = isKnown && isLiteral
				maps.Copy(possible, written)
				continue
			}

			names := slices.Sorted(maps.Keys(possible))
			canAppend[o] = canAppend[o] && isKnown && (len(names) == 0 || names[len(names)-1] < o.argument)
			canPrepend[o] = canPrepend[o] && isKnown && (len(names) == 0 || o.argument < names[0])
			possible[o.argument] = nil
		}
	}

	ends := map[*operation]string{}
	for _, o := range operations {
		switch {
		case o.argument == "":
		case canAppend[o]:
			ends[o] = "-"
		case canPrepend[o]:
			ends[o] = "0"
		default:
			return nil, false
		}
	}
	return ends, true
}

// makeInsertion turns an operation into one that adds its argument at an end of the list.
func (c *patchConverter) makeInsertion(o *operation, end string) {
	if o.ValueFrom == nil {
		o.Value = []byte(model.JSON(map[string]any{"name": o.argument, "value": o.literal()}))
	} else {
		o.ValueFrom = &valueFrom{Template: "name: " + o.argument + "\nvalue:" + c.valueText(o, "") + "\n"}
	}
	o.Op = opAdd
	o.Path += "/" + end
	o.argument = ""
}

// merge replaces the operations on one list with a new patch that builds all of it.
func (c *patchConverter) merge(pointer string, operations []*operation) {
	for _, o := range operations {
		if o.argument == "" && (o.Path != pointer || o.ValueFrom != nil) {
			c.fail(o.from, "this writes all of %s, and other operations set single arguments in it; merge them by hand into one list, sorted by name", pathOf(pointer).Last())
			for _, each := range operations {
				each.argument = ""
			}
			return
		}
	}

	// Each target that may have no argument at all needs a condition of its own.
	byCondition := map[string]*patch{}
	for _, t := range c.targets {
		own := slices.DeleteFunc(slices.Clone(operations), func(o *operation) bool { return !slices.Contains(o.definition.targets, t) })
		if len(own) == 0 {
			continue
		}

		list, _ := pathOf(pointer).Lookup(t.template)
		condition := c.anyOf(own)
		if len(argumentsIn(list)) > 0 {
			condition = ""
		}
		if byCondition[condition] == nil {
			byCondition[condition] = c.newListPatch(pointer, condition, operations)
		}
		template := c.listTemplate(pointer, argumentsIn(list), own)
		if strings.Contains(template, "${") {
			message := "the new patch " + byCondition[condition].Name + " has a ${VAR} in double quotes; check that none of its values has a backslash or a quote"
			c.Notes = append(c.Notes, Remark{Path: own[0].from, Message: message})
		}
		byCondition[condition].addDefinition(t, &operation{Op: opAdd, Path: pointer, ValueFrom: &valueFrom{Template: template}})
	}

	for _, o := range operations {
		c.replace(o)
	}
}

// newListPatch adds a patch for one list of arguments, after all others.
func (c *patchConverter) newListPatch(pointer, condition string, replaced []*operation) *patch {
	path := pathOf(pointer)
	name := path[len(path)-2].Key + "Args"
	if path.Last() == "kubeletExtraArgs" {
		name = strings.TrimSuffix(path[len(path)-3].Key, "Configuration") + "KubeletArgs"
	}

	var names []string
	for _, o := range replaced {
		if name := o.definition.patch.Name; !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	description := "Replaces the template's whole list. Keep it sorted by name, since another order replaces the machines.\n" +
		"It has the arguments of " + strings.Join(names, " and ") + ".\n"

	p := &patch{Name: c.unusedName(name), Description: description, EnabledIf: condition}
	c.patches = append(c.patches, p)
	return p
}

// A choice is one of the values that an argument may have. Of those whose tests hold, the last counts.
type choice struct {
	// test is empty if it always holds. value follows "value:", and is empty if the argument is removed.
	test, value string
}

// listTemplate returns the template of the list that some operations make of a template's arguments.
func (c *patchConverter) listTemplate(pointer string, arguments map[string]any, operations []*operation) string {
	choices := map[string][]choice{}
	set := func(test string, arguments map[string]any) {
		for name := range choices {
			choices[name] = append(choices[name], choice{test: test})
		}
		for name, value := range arguments {
			choices[name] = append(choices[name], choice{test: test, value: " " + literalText(value)})
		}
	}

	set("", arguments)
	for _, o := range operations {
		switch {
		case o.argument == "":
			written, _ := argumentsWrittenBy(o, pointer)
			set(c.testOf(o), written)
		case o.Op == opRemove:
			choices[o.argument] = append(choices[o.argument], choice{test: c.testOf(o)})
		default:
			choices[o.argument] = append(choices[o.argument], choice{test: c.testOf(o), value: c.valueText(o, "  ")})
		}
	}

	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(choices)) {
		text.WriteString(argumentTemplate(name, choices[name]))
	}
	return text.String()
}

// argumentTemplate returns the lines for one argument, with the last choice first.
func argumentTemplate(name string, choices []choice) string {
	var text strings.Builder
	var tests []string
	for _, each := range slices.Backward(choices) {
		item := ""
		if each.value != "" {
			item = "- name: " + name + "\n  value:" + each.value + "\n"
		}

		switch {
		case slices.Contains(tests, each.test):
			continue
		case each.test == "" && len(tests) == 0:
			return item
		case each.test == "" && item == "":
			return text.String() + "{{- end }}\n"
		case each.test == "":
			return text.String() + "{{- else }}\n" + item + "{{- end }}\n"
		case len(tests) == 0:
			text.WriteString("{{- if " + each.test + " }}\n" + item)
		default:
			text.WriteString("{{- else if " + each.test + " }}\n" + item)
		}
		tests = append(tests, each.test)
	}
	return text.String() + "{{- end }}\n"
}
