package explore

import (
	"cmp"
	"context"
	"maps"
	"strings"

	"github.com/classcheck/classcheck/internal/input/variables"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// needsEmptyText reports whether a failure goes away once the empty strings that the search has made up hold some text.
// Hardly anyone leaves a free-text field empty on purpose, and whoever does is told at once.
func (e *explorer) needsEmptyText(ctx context.Context, key failureKey, failing values) (bool, error) {
	filled := maps.Clone(failing)
	for _, changed := range e.changedVariables(failing) {
		name := strings.TrimPrefix(changed, overridePrefix)
		if value, isSet := failing[changed]; isSet {
			filled[changed] = withoutEmptyText(e.declared.Properties[name], value, e.given[name], e.full[name])
		}
	}
	if model.Equal(filled, failing) {
		return false, nil
	}

	outcome, err := e.try(ctx, filled)
	_, stillFails := outcome.failures[key]
	return err == nil && len(outcome.refusals) == 0 && outcome.runaway == nil && !stillFails, err
}

// withoutEmptyText returns a copy of a value with text in each empty string that neither the user
// nor the schema's enum has given. The text is that at the same place in a plausible value, if there is any.
func withoutEmptyText(schema variables.Schema, value, given, plausible any) any {
	switch typed := value.(type) {
	case map[string]any:
		givenFields, _ := given.(map[string]any)
		plausibleFields, _ := plausible.(map[string]any)
		fields := map[string]any{}
		for name, field := range typed {
			fields[name] = withoutEmptyText(schema.Properties[name], field, givenFields[name], plausibleFields[name])
		}
		return fields
	case []any:
		plausibleItem, _ := fieldpath.Path{}.Item(0).Lookup(plausible)
		items := make([]any, len(typed))
		for i, item := range typed {
			items[i] = withoutEmptyText(*cmp.Or(schema.Items, &variables.Schema{}), item, nil, plausibleItem)
		}
		return items
	}

	if value != "" || given == "" || len(schema.Enum) > 0 {
		return value
	}
	text, _ := plausible.(string)
	return cmp.Or(text, variables.MapKey)
}
