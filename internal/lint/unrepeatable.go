package lint

import (
	"fmt"

	"github.com/classcheck/classcheck/internal/gotemplate"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/topology/trace"
	"github.com/classcheck/classcheck/internal/variables"
)

func unrepeatable(c *class) []Finding {
	const harm = "and each difference replaces the template and its machines"
	var findings []Finding
	for _, s := range c.sites {
		for _, chance := range s.Chances {
			switch {
			case chance.Function != "keys" && chance.Function != "values":
				findings = append(findings, s.finding(Error, chance.Line, "%s gives another result in every reconcile, %s", chance.Function, harm))
			case !chance.Ranged || !s.ignoresOrder(chance.Over):
				findings = append(findings, s.finding(Error, chance.Line, "%s gives another order in every reconcile, %s; add sortAlpha", chance.Function, harm))
			}
		}
	}
	return findings
}

// ignoresOrder finds the loop whose order does not show, such as one that writes a map's
// entries, by running it on a map so large that two runs hardly ever agree on an order.
func (s *site) ignoresOrder(over gotemplate.Name) bool {
	schema := s.follow(over).Schema
	if over == nil || schema == nil {
		return false
	}
	everything, _ := variables.Sample(s.scopeOf(over), variables.Most).(map[string]any)
	entries := map[string]any{}
	for i := range 40 {
		var entry any = fmt.Sprint("value", i)
		if inner := schema.AdditionalProperties; inner != nil && inner.Type != "string" {
			entry = variables.Sample(inner, variables.Most)
		}
		entries[fmt.Sprint("key", i)] = entry
	}
	values := variables.With(everything, over, entries)
	first, err := trace.Evaluate(s.template, values)
	second, _ := trace.Evaluate(s.template, values)
	return err == nil && model.Equal(first, second)
}
