package diff

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/classcheck/classcheck/internal/model"
)

// inAtomicList matches the path of a place in a list that every apply replaces as a whole:
// a list without names, or any list in a variable's value.
var inAtomicList = regexp.MustCompile(`\[\d+]|\.value\b.*\[[^"]`)

// onlyInDumpNotices warns of the fields that a dumped Cluster has and the manifest applied over it lacks.
// That they are removed is a guess, since a dump does not tell who set a value.
func (o *Outcome) onlyInDumpNotices(pair Pair) []model.Notice {
	if !pair.Before.Dumped || pair.After.Dumped {
		return nil
	}
	removed := removedVariables(pair)

	var paths []string
	var firstPosition model.Position
	for _, field := range o.clusterFields() {
		index := slices.IndexFunc(removed, func(found difference) bool { return strings.HasPrefix(field.Path+".", found.label+".") })
		if index < 0 && field.After != nil {
			continue
		}

		path := field.Path
		position := field.Cause.Position
		if index >= 0 {
			path = removed[index].label
			position = pair.Before.Locate(removed[index].before.path)
		}

		if !inAtomicList.MatchString(path) && !slices.Contains(paths, path) {
			paths = append(paths, path)
			firstPosition = cmp.Or(firstPosition, position)
		}
	}
	if len(paths) == 0 {
		return nil
	}

	message := "only the dump has " + model.List(paths) + "; that is taken for an earlier manifest's, and goes; " +
		"if it is another client's or an older default, server-side apply leaves it, and all that it feeds"
	return []model.Notice{consequence(model.Problem{Position: firstPosition, Message: message})}
}

// removedVariables returns the variables, and parts of them, that the old Cluster sets and the new one does not.
//
// It looks at the input, because on the server a removed variable may come back as its default.
// That works only for variables, which both API versions spell alike.
func removedVariables(pair Pair) []difference {
	return slices.DeleteFunc(differences(pair.Before.Object.Object, pair.After.Object.Object), func(found difference) bool {
		return found.after.present || !strings.Contains(found.label, ".variables")
	})
}
