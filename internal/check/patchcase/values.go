package patchcase

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/classcheck/classcheck/internal/input/gotemplate"
	"github.com/classcheck/classcheck/internal/input/variables"
	"github.com/classcheck/classcheck/internal/model"
)

// maxSingleChanges bounds the names of one patch that are tried one by one.
const maxSingleChanges = 12

// tryValues returns a case with a setting, in which the patch's operations have values to write. It tries
// all of those at once. If that fails, it starts with none, and keeps each that does no harm.
func (s *search) tryValues(ctx context.Context, base setting) (*Case, error) {
	plain := base.values
	names := s.settableNames(s.valueReferences())
	if !s.isOn || len(names) == 0 {
		return s.run(ctx, plain, base.version)
	}

	rich := plain
	for _, name := range names {
		rich = s.withValueAt(ctx, setting{values: rich, version: base.version}, name)
	}
	richest, err := s.run(ctx, rich, base.version)
	if err != nil || (isAccepted(richest) && len(richest.Objections) == 0 && len(s.idleReads(richest)) == 0) {
		return richest, err
	}

	best, err := s.run(ctx, plain, base.version)
	if isAsGood(richest, best) {
		best = richest
		names = s.idleReads(richest)
	}
	for _, name := range names[:min(len(names), maxSingleChanges)] {
		if err != nil || !isAccepted(best) {
			break
		}
		var next *Case
		next, err = s.run(ctx, s.withValueAt(ctx, setting{values: best.values, version: base.version}, name), base.version)
		if isAsGood(next, best) && len(s.idleReads(next)) <= len(s.idleReads(best)) {
			best = next
		}
	}

	if best == nil {
		return richest, err
	}
	return best, err
}

func isAccepted(c *Case) bool { return c != nil && c.Step.Err == nil }

// isAsGood reports whether a case is accepted, and lint objects to no more in it than in another.
func isAsGood(c, other *Case) bool {
	return isAccepted(c) && (!isAccepted(other) || len(c.Objections) <= len(other.Objections))
}

// valueReferences returns what the patch's operations read.
func (s *search) valueReferences() []gotemplate.Reference {
	var references []gotemplate.Reference
	for _, definition := range s.patch.Definitions {
		for _, operation := range definition.JSONPatches {
			switch {
			case operation.ValueFrom == nil:
			case operation.ValueFrom.Variable != "":
				references = append(references, gotemplate.Reference{Name: gotemplate.VariableName(operation.ValueFrom.Variable)})
			default:
				if analysis, err := gotemplate.Analyse(operation.ValueFrom.Template); err == nil {
					references = append(references, analysis.References...)
				}
			}
		}
	}
	return references
}

// idleReads returns what is read by those of the patch's operations that leave their objects as they would be anyway.
func (s *search) idleReads(c *Case) []gotemplate.Name {
	if !s.Varies {
		return nil
	}

	var references []gotemplate.Reference
	for _, object := range c.Step.Topology.Trace().Objects {
		for _, operation := range object.Operations() {
			if operation.Patch != s.patch.Name || !isIdle(operation) {
				continue
			}
			for _, read := range operation.Reads {
				references = append(references, gotemplate.Reference{Name: gotemplate.VariableName(read.Name)})
			}
		}
	}
	return s.settableNames(references)
}

// isIdle reports whether an operation's value is lost, or is the one that was there.
func isIdle(operation *model.Operation) bool {
	return operation.Fate == model.Lost || (len(operation.Displaced) == 1 && model.Equal(operation.Displaced[0].Value, operation.Value))
}

// completed returns the values with what their schemas require, and with their defaults.
func (f *Finder) completed(wanted values) values {
	return variables.Defaulted(f.root, variables.WithinRules(f.root, variables.Completed(f.root, wanted)))
}

// withValueAt returns the values with one at a name, which is a new one with Options.Varies.
// It returns them as they are if that would turn the condition.
func (s *search) withValueAt(ctx context.Context, current setting, name gotemplate.Name) values {
	schema := variables.Follow(s.root, name).Schema
	var value any
	found, isSet := variables.Values(current.values, name)
	if isSet {
		value = found[0]
	}

	var wanted any
	switch {
	case !isSet || (model.IsEmpty(value) && schema.Type != "boolean" && schema.Type != "integer"):
		wanted = variables.Sample(schema, variables.Most)
		if s.Varies && schema.Type != "boolean" {
			wanted = varied(schema, name[len(name)-1], wanted)
		}
	case s.Varies && !s.hasReadProperties(name):
		wanted = varied(schema, name[len(name)-1], value)
	default:
		return current.values
	}

	changed := setting{values: variables.With(current.values, name, wanted), version: current.version}
	if !s.holds(ctx, changed) {
		return current.values
	}
	return changed.values
}

// hasReadProperties reports whether a name is an object of which the operations read properties. Those are varied, and not the whole.
func (s *search) hasReadProperties(name gotemplate.Name) bool {
	return slices.ContainsFunc(s.settableNames(s.valueReferences()), func(other gotemplate.Name) bool {
		return len(other) > len(name) && other.HasPrefix(name)
	})
}

// varied returns a value that is much like another, so that it is as likely to work, and that its schema allows. name is that of its property.
func varied(schema *variables.Schema, name string, value any) any {
	if schema == nil {
		return value
	}

	candidates := variables.Members(schema)
	switch typed := value.(type) {
	case map[string]any:
		fields := maps.Clone(typed)
		for key, field := range typed {
			// To switch a part off would hide the rest.
			if field != true {
				fields[key] = varied(variables.Follow(schema, gotemplate.Name{key}).Schema, key, field)
			}
		}
		candidates = append(candidates, fields)
	case []any:
		var items []any
		for _, item := range typed {
			items = append(items, varied(schema.Items, name, item))
		}
		candidates = append(candidates, append([]any{}, items...))
	case int64:
		// Twice a size is still a multiple of whatever that has to be.
		candidates = append(candidates, 2*typed, typed+1, typed-1)
	case string:
		candidates = append(candidates, textsLike(name, typed)...)
	}

	for _, candidate := range candidates {
		if !model.Equal(candidate, value) && variables.Allows(schema, candidate) {
			return candidate
		}
	}
	return value
}

// addressName matches the name of a property that holds an IP address.
var addressName = regexp.MustCompile(`(?i)(ips?|ipv4|address(es)?|gateway|servers?)$`)

// textsLike returns other texts in the form of one. A sample gets one that suits the name of its property, and that others do not have.
func textsLike(name, text string) []any {
	isSample := text == variables.MapKey || text == ""
	switch {
	case isSample && strings.Contains(strings.ToLower(name), "cidr"):
		return []any{fmt.Sprintf("172.%d.0.0/16", 16+len(name)%16)}
	case isSample && addressName.MatchString(name):
		return []any{fmt.Sprintf("192.0.2.%d", len(name))}
	case isSample:
		return []any{"my-" + strings.ToLower(name)}
	case strings.Contains(text, "\n"):
		return nil
	}

	start, last := text[:len(text)-1], text[len(text)-1]
	switch {
	case last == '9':
		return []any{start + "8"}
	case '0' <= last && last < '9':
		return []any{start + string(last+1)}
	default:
		return []any{text + "2"}
	}
}
