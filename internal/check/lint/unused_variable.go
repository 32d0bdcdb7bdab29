package lint

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/classcheck/classcheck/internal/input/gotemplate"
	"github.com/classcheck/classcheck/internal/input/variables"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// unusedVariable reports a variable or a property that no patch reads, and a boolean whose false a template discards.
func unusedVariable(c *class) []Finding {
	if !c.hasAllSites {
		return nil
	}

	var findings []Finding
	for s, reference := range c.references() {
		if s.discardsFalse(reference) {
			findings = append(findings, s.finding(Warning, reference.Line,
				"setting %s to false has no effect, since `default true` replaces false too; put the default in its schema", reference.Name))
		}
	}

	for name, schema := range c.root.Properties {
		if c.isAlsoDefinedByExtension(name) {
			continue
		}
		declarationPath, _ := c.VariablePath(name)
		schemaPath := declarationPath.Child("schema", "openAPIV3Schema")
		findings = append(findings, c.checkRead(gotemplate.Name{name}, &schema, declarationPath, schemaPath)...)
	}
	return findings
}

// discardsFalse reports whether a reference passes a boolean straight to `default true`.
// Sprig takes false for empty, so the result is always true.
func (s *site) discardsFalse(reference gotemplate.Reference) bool {
	if len(reference.Via) == 0 || reference.Via[0] != "default" {
		return false
	}
	schema := s.follow(reference.Name).Schema
	if schema == nil || schema.Type != "boolean" {
		return false
	}
	line := strings.Split(s.text, "\n")[reference.Line-1]
	return strings.Contains(line, "default true")
}

// isAlsoDefinedByExtension reports whether an extension defines a variable too, and so is sent it.
func (c *class) isAlsoDefinedByExtension(name string) bool {
	if !c.DiscoversVariables() {
		return false
	}
	stored := c.run.Install.Class
	if stored == nil || c.SkipsVariables() {
		// The class was refused or the extension was not asked, so an extension may define any variable.
		return true
	}
	return slices.ContainsFunc(stored.Status.Variables, func(variable clusterv1.ClusterClassStatusVariable) bool {
		return variable.Name == name && len(variable.Definitions) > 1
	})
}

// checkRead reports a name that no patch reads. If patches read only parts of it, it checks each part in turn.
// A finding about the name itself is placed at declarationPath.
func (c *class) checkRead(name gotemplate.Name, schema *variables.Schema, declarationPath, schemaPath fieldpath.Path) []Finding {
	switch c.howMuchIsRead(name) {
	case readWholly:
		return nil
	case readPartly:
		return c.checkPartsRead(name, schema, schemaPath)
	}

	kind := "property"
	if len(name) == 1 {
		kind = "variable"
	}
	problem := model.Problem{
		Position: c.Locate(declarationPath),
		Object:   c.Title(),
		Message:  fmt.Sprintf("no patch reads the %s %s, so setting it has no effect", kind, name),
	}
	return []Finding{{Problem: problem, Severity: Warning}}
}

// checkPartsRead applies checkRead to the properties of an object, or to the items of a list of objects.
func (c *class) checkPartsRead(name gotemplate.Name, schema *variables.Schema, schemaPath fieldpath.Path) []Finding {
	var findings []Finding
	for _, key := range slices.Sorted(maps.Keys(schema.Properties)) {
		propertyName := append(slices.Clip(name), key)
		if c.isReadByRule(propertyName) {
			continue
		}
		property := schema.Properties[key]
		path := schemaPath.Child("properties", key)
		findings = append(findings, c.checkRead(propertyName, &property, path, path)...)
	}

	if schema.Items != nil && len(schema.Items.Properties) > 0 {
		itemName := append(slices.Clip(name), gotemplate.Any)
		path := schemaPath.Child("items")
		findings = append(findings, c.checkRead(itemName, schema.Items, path, path)...)
	}
	return findings
}

// isReadByRule reports whether a validation rule of any schema around a property mentions it.
// The property then has an effect without any patch.
func (c *class) isReadByRule(property gotemplate.Name) bool {
	for length := 1; length < len(property); length++ {
		around := variables.Follow(c.root, property[:length]).Schema
		if around != nil && variables.Mentions(around, property[len(property)-1]) {
			return true
		}
	}
	return false
}

// A readExtent says how much of a value the patches read.
type readExtent int

const (
	notRead readExtent = iota
	// readPartly is for a value that is only tested, or of which only named parts are read.
	readPartly
	readWholly
)

// howMuchIsRead says how much of the value at a name all patches together read.
func (c *class) howMuchIsRead(name gotemplate.Name) readExtent {
	extent := notRead
	for _, reference := range c.references() {
		if !namesOverlap(reference.Name, name) {
			continue
		}
		if len(reference.Name) <= len(name) && readsWholeValue(reference) {
			return readWholly
		}
		if len(reference.Name) >= len(name) {
			extent = readPartly
		}
	}
	return extent
}
