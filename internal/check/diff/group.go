package diff

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/classcheck/classcheck/internal/model"
)

// A Group holds the outcomes of Clusters that differ only in their own names, lines and numbers of machines.
type Group []*Outcome

// Groups sorts the Clusters' outcomes into groups, which are in the order of urgency and then of their first Cluster.
func (r Result) Groups() []Group {
	var groups []Group
	indexBySignature := map[string]int{}
	for _, outcome := range r.Clusters {
		// A Cluster's name may be in a value by chance, so the exact signature is tried first.
		exact := outcome.signature()
		general := outcome.withoutOwnNames(exact)
		index, ok := indexBySignature[exact]
		if !ok {
			index, ok = indexBySignature[general]
		}
		if !ok {
			index = len(groups)
			groups = append(groups, nil)
		}

		groups[index] = append(groups[index], outcome)
		indexBySignature[exact] = index
		indexBySignature[general] = index
	}

	slices.SortStableFunc(groups, func(a, b Group) int { return cmp.Compare(a[0].Verdict(), b[0].Verdict()) })
	return groups
}

// signature spells the outcome as JSON, without its positions and numbers of machines.
func (o *Outcome) signature() string {
	parts := []any{o.Stages}
	for _, change := range o.Changes {
		parts = append(parts, change.Role, change.Kind, change.Action)
		for _, field := range change.Fields {
			field.Cause.Position = model.Position{}
			parts = append(parts, field)
		}
	}
	for _, rollout := range o.Rollouts {
		parts = append(parts, rollout.Role, rollout.Certain, rollout.Reasons)
	}
	for _, problem := range slices.Concat(o.Obstacles, o.Refusals, o.BaseRefusals) {
		parts = append(parts, o.Verdict(), problem.Text())
	}
	for _, notice := range o.Notices {
		parts = append(parts, notice.Text())
	}
	return model.JSON(parts)
}

// withoutOwnNames replaces, in a signature, each object's name by its role, and the Cluster's name and
// namespace by a placeholder. Both are marked with control characters, which JSON never holds.
func (o *Outcome) withoutOwnNames(signature string) string {
	var pairs [][2]string
	for _, object := range o.objectNames {
		pairs = append(pairs, [2]string{object.name, "\x00" + string(object.role)})
	}
	signature = model.NewReplacer(pairs).Replace(signature)

	nameOrNamespace := regexp.MustCompile(`\b(` + regexp.QuoteMeta(o.Name) + `|` + regexp.QuoteMeta(o.Namespace) + `)\b`)
	return nameOrNamespace.ReplaceAllString(signature, "\x01")
}
