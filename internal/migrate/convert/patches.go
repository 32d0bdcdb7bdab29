package convert

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/classcheck/classcheck/internal/migrate/yamledit"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// The types in this file are a class's patches as they are written, with their ${VAR}s. Each from is a path in the old class, or nil.

type patch struct {
	Name        string        `json:"name"`
	Description string        `json:"description,omitempty"`
	EnabledIf   string        `json:"enabledIf,omitempty"`
	Definitions []*definition `json:"definitions,omitempty"`
	External    any           `json:"external,omitempty"`

	from fieldpath.Path
}

type definition struct {
	Selector   selector     `json:"selector"`
	Operations []*operation `json:"jsonPatches"`

	from  fieldpath.Path
	patch *patch
	// targets are the templates that it selects. It has some only if it is one to convert.
	targets []*target
}

type selector struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Match      struct {
		ControlPlane   *bool        `json:"controlPlane,omitempty"`
		Infrastructure *bool        `json:"infrastructureCluster,omitempty"`
		Deployments    *workerMatch `json:"machineDeploymentClass,omitempty"`
		Pools          *workerMatch `json:"machinePoolClass,omitempty"`
	} `json:"matchResources"`
}

type workerMatch struct {
	Names []string `json:"names"`
}

type operation struct {
	Op        string          `json:"op"`
	Path      string          `json:"path"`
	Value     json.RawMessage `json:"value,omitempty"`
	ValueFrom *valueFrom      `json:"valueFrom,omitempty"`

	from       fieldpath.Path
	definition *definition
	// argument is the name of the one argument that it sets or removes. Path is then that of the list.
	argument string
}

type valueFrom struct {
	Variable string `json:"variable,omitempty"`
	Template string `json:"template,omitempty"`
}

// The values of op.
const (
	opAdd     = "add"
	opRemove  = "remove"
	opReplace = "replace"
)

// literal returns the operation's value, or nil if it has a valueFrom.
func (o *operation) literal() any {
	if o.Value == nil {
		return nil
	}
	value, _ := model.Plain(o.Value) // It was decoded from JSON.
	return value
}

// condition returns the enabledIf of the operation's patch.
func (o *operation) condition() string { return o.definition.patch.EnabledIf }

// A target is one of kubeadm's templates, in one role.
type target struct {
	apiVersion, kind string
	// list is the field of the class that has the worker class. Both are empty for the control plane.
	list, class string
	// template is in v1beta2, as it is written.
	template any
}

// A patchConverter converts the patches of one class.
type patchConverter struct {
	*Result
	// class is as it is written.
	class   map[string]any
	patches []*patch
	targets []*target
}

var patchesPath = fieldpath.Keys("spec", "patches")

// A TemplateFinder returns one of kubeadm's templates in v1beta2, as it is written, or nil. name is as it is written too.
type TemplateFinder func(kind, name string) any

// Patches adds the patches of a class to the result of converting the rest of it.
func Patches(r *Result, written map[string]any, find TemplateFinder) {
	list, found := patchesPath.Lookup(written)
	if !found {
		return
	}
	c := &patchConverter{Result: r, class: written}
	if err := json.Unmarshal([]byte(model.JSON(list)), &c.patches); err != nil {
		r.fail(patchesPath, "the patches cannot be read before their ${VAR}s are replaced; convert them by hand")
		return
	}
	before := model.JSON(c.patches)

	c.findTargets(find)
	c.link()
	for _, o := range c.operations() {
		c.replace(o, c.moved(o)...)
	}
	c.convertArguments()
	c.addParents()

	if model.JSON(c.patches) != before {
		setAt(r.Old, patchesPath, list)
		c.finish()
	}
}

// findTargets lists the class's templates that are converted.
func (c *patchConverter) findTargets(find TemplateFinder) {
	add := func(list, class string, holders ...fieldpath.Path) {
		for _, holder := range holders {
			for _, ref := range []fieldpath.Path{holder.Child("ref"), holder.Child("templateRef")} {
				t := &target{apiVersion: ref.Child("apiVersion").Text(c.class), kind: ref.Child("kind").Text(c.class), list: list, class: class}
				if !IsOld(t.apiVersion, t.kind) {
					continue
				}
				t.template = find(t.kind, ref.Child("name").Text(c.class))
				if t.template == nil {
					c.fail(ref, "no file has this template under this name, so the patches for it cannot be converted")
				}
				c.targets = append(c.targets, t)
			}
		}
	}

	add("", "", fieldpath.Keys("spec", "controlPlane"))
	for _, list := range []string{"machineDeployments", "machinePools"} {
		for _, worker := range fieldpath.Keys("spec", "workers", list).Items(c.class) {
			add(list, worker.Child("class").Text(c.class), worker.Child("template", "bootstrap"), worker.Child("bootstrap"))
		}
	}
}

// link gives each part its origin and its parent, and converts what needs no other part: the selectors and the builtins.
func (c *patchConverter) link() {
	for i, p := range c.patches {
		p.from = patchesPath.Item(i)
		p.EnabledIf = withNewBuiltins(p.EnabledIf)
		c.convertExternal(p)

		for j, d := range p.Definitions {
			d.from = p.from.Child("definitions").Item(j)
			d.patch = p
			if IsOld(d.Selector.APIVersion, d.Selector.Kind) {
				d.targets = slices.DeleteFunc(slices.Clone(c.targets), func(t *target) bool { return !d.Selector.selects(t) })
				d.Selector.APIVersion = newAPIVersion(d.Selector.APIVersion)
			}

			for k, o := range d.Operations {
				o.from = d.from.Child("jsonPatches").Item(k)
				o.definition = d
				if o.ValueFrom != nil {
					o.ValueFrom = &valueFrom{Variable: withNewBuiltins(o.ValueFrom.Variable), Template: withNewBuiltins(o.ValueFrom.Template)}
				}
			}
		}
	}
}

// convertExternal renames the handlers of an external patch. What its extension answers cannot be converted.
func (c *patchConverter) convertExternal(p *patch) {
	external, isExternal := p.External.(map[string]any)
	if !isExternal {
		return
	}

	for old, renamed := range map[string]string{"generateExtension": "generatePatchesExtension", "validateExtension": "validateTopologyExtension"} {
		if handler, isSet := external[old]; isSet {
			external[renamed] = handler
			delete(external, old)
		}
	}
	if len(c.targets) > 0 {
		c.fail(p.from, "the extension of the patch %q will get kubeadm's templates in v1beta2; make it handle those, and test it with classcheck diff", p.Name)
	}
}

// oldBuiltin captures what ends the names of the two builtins that v1beta2 renames.
var oldBuiltin = regexp.MustCompile(`\bbuiltin\.cluster\.topology\.class(Namespace)?\b`)

// withNewBuiltins returns a template, or the name of a variable, with the new names of the builtins.
func withNewBuiltins(text string) string {
	return oldBuiltin.ReplaceAllStringFunc(text, func(name string) string {
		if strings.HasSuffix(name, "Namespace") {
			return "builtin.cluster.topology.classRef.namespace"
		}
		return "builtin.cluster.topology.classRef.name"
	})
}

// selects reports whether a selector matches a target. A name may start or end with *.
func (s selector) selects(t *target) bool {
	if s.Kind != t.kind {
		return false
	}
	if t.list == "" {
		return s.Match.ControlPlane != nil && *s.Match.ControlPlane
	}

	match := s.Match.Deployments
	if t.list == "machinePools" {
		match = s.Match.Pools
	}
	return match != nil && slices.ContainsFunc(match.Names, func(name string) bool {
		suffix, hasStart := strings.CutPrefix(name, "*")
		prefix, hasEnd := strings.CutSuffix(name, "*")
		return name == t.class || (hasStart && strings.HasSuffix(t.class, suffix)) || (hasEnd && strings.HasPrefix(t.class, prefix))
	})
}

// addDefinition gives a new patch one operation for a target. Targets that get the same operation share a definition.
func (p *patch) addDefinition(t *target, o *operation) {
	index := slices.IndexFunc(p.Definitions, func(d *definition) bool {
		return d.Selector.Kind == t.kind && model.JSON(d.Operations[0]) == model.JSON(o)
	})
	if index < 0 {
		index = len(p.Definitions)
		o.definition = &definition{Selector: selector{APIVersion: newAPIVersion(t.apiVersion), Kind: t.kind}, Operations: []*operation{o}, patch: p}
		p.Definitions = append(p.Definitions, o.definition)
	}

	d := p.Definitions[index]
	d.targets = append(d.targets, t)
	match := &d.Selector.Match.Deployments
	switch t.list {
	case "":
		d.Selector.Match.ControlPlane = new(true)
		return
	case "machinePools":
		match = &d.Selector.Match.Pools
	}
	if *match == nil {
		*match = &workerMatch{}
	}
	(*match).Names = append((*match).Names, t.class)
}

// operations returns, in the order in which they run, the operations that are for converted templates.
func (c *patchConverter) operations() []*operation {
	var operations []*operation
	for _, p := range c.patches {
		for _, d := range p.Definitions {
			if len(d.targets) > 0 {
				operations = append(operations, d.Operations...)
			}
		}
	}
	return operations
}

// operationsOn returns those of the operations that are for one target.
func (c *patchConverter) operationsOn(t *target) []*operation {
	return slices.DeleteFunc(c.operations(), func(o *operation) bool { return !slices.Contains(o.definition.targets, t) })
}

// replace puts some operations, or none, in the place of one.
func (c *patchConverter) replace(old *operation, operations ...*operation) {
	d := old.definition
	for _, o := range operations {
		o.definition = d
	}
	index := slices.Index(d.Operations, old)
	d.Operations = slices.Replace(d.Operations, index, index+1, operations...)
}

// unusedName returns a name that no patch has.
func (c *patchConverter) unusedName(name string) string {
	for slices.ContainsFunc(c.patches, func(p *patch) bool { return p.Name == name }) {
		name += "Too"
	}
	return name
}

// finish drops the definitions and the patches that have nothing left to do, and puts the rest into the result.
func (c *patchConverter) finish() {
	for _, p := range c.patches {
		p.Definitions = slices.DeleteFunc(p.Definitions, func(d *definition) bool { return len(d.Operations) == 0 })
	}
	c.patches = slices.DeleteFunc(c.patches, func(p *patch) bool { return len(p.Definitions) == 0 && p.External == nil })

	for i, p := range c.patches {
		patchPath := patchesPath.Item(i)
		c.Moves = append(c.Moves, yamledit.Move{From: p.from, To: patchPath})
		for j, d := range p.Definitions {
			definitionPath := patchPath.Child("definitions").Item(j)
			c.Moves = append(c.Moves, yamledit.Move{From: d.from, To: definitionPath})
			for k, o := range d.Operations {
				c.Moves = append(c.Moves, yamledit.Move{From: o.from, To: definitionPath.Child("jsonPatches").Item(k)})
			}
		}
	}

	list, _ := model.Plain(c.patches) // It was decoded from JSON.
	spec, _ := c.New["spec"].(map[string]any)
	spec["patches"] = list
	if len(c.patches) == 0 {
		delete(spec, "patches")
	}
}
