package migrate

import (
	"regexp"
	"slices"
	"strings"

	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/migrate/convert"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// The functions in this file find what a document's new text has lost. The proof cannot, since it sees only objects.

// variableStart matches the start of a ${VAR}, up to the end of its name.
var variableStart = regexp.MustCompile(`\$\{\w+`)

// checkVariables records a problem for each ${VAR} that the new text uses less often. notes name the fields that are dropped on purpose.
func (m *migration) checkVariables(d *document, notes []convert.Remark) {
	content, err := manifest.ParseValue(d.newText)
	if err != nil {
		return // checkText reports it.
	}

	missing := map[string]int{}
	count := func(value any, step int) {
		for _, name := range variableStart.FindAllString(model.JSON(value), -1) {
			missing[name] += step
		}
	}
	count(d.written["spec"], 1)
	newSpec, _ := fieldpath.Keys("spec").Lookup(content)
	count(newSpec, -1)

	var kept []fieldpath.Leaf
	for _, leaf := range fieldpath.Keys("spec").Leaves(d.written["spec"]) {
		isNoted := slices.ContainsFunc(notes, func(note convert.Remark) bool { return note.Path.HasPrefix(leaf.Path) })
		// A selector goes when its last operation has gone, or has moved to another patch.
		isInSelector := slices.ContainsFunc(leaf.Path, func(step fieldpath.Step) bool { return step.Key == "matchResources" })
		if isNoted || isInSelector || leaf.Path.Last() == "namespace" {
			count(leaf.Value, -1)
			continue
		}
		kept = append(kept, leaf)
	}

	for _, leaf := range kept {
		for _, name := range variableStart.FindAllString(leaf.Path.String()+model.JSON(leaf.Value), -1) {
			if missing[name] > 0 {
				missing[name] = 0
				m.fail(d, leaf.Path, "a use of "+strings.TrimPrefix(name, "${")+" would be lost, as happens to a ${VAR} in a key or for a whole map; convert that by hand")
			}
		}
	}
}

// warnOfLostComments adds a warning with the text of each comment that is gone with its field.
func (m *migration) warnOfLostComments(d *document) {
	for _, comment := range d.CommentsMissingFrom(d.newText) {
		position := model.Position{File: d.file.Path, Line: comment.Line}
		m.notices = append(m.notices, model.Warningf(position, "this comment is gone with its field; put it back where it fits: %s", comment.Text))
	}
}
