package diff

import (
	"regexp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"sigs.k8s.io/yaml"

	"github.com/classcheck/classcheck/internal/model"
)

// maxInlineLength is the length of the longest value, as JSON, that is shown on the path's own line.
const maxInlineLength = 60

// A Field is one difference in an object.
type Field struct {
	// Path calls a list's item by its name, if it has one.
	Path string
	// Before and After are nil where there is no such field.
	Before, After *any
	// MovedFrom is set if the value is the same, and had this path before. Only two new Clusters are compared in that way.
	MovedFrom string
	Cause     Cause
}

// newField returns the field for a difference, without a cause.
func newField(found difference) Field {
	field := Field{Path: found.label}
	if found.before.present {
		field.Before = &found.before.value
	}
	if found.after.present {
		field.After = &found.after.value
	}
	return field
}

// withMoves joins each field that is gone with a new one that has its value and ends in the same name.
func withMoves(fields []Field) []Field {
	for i := 0; i < len(fields); i++ {
		added := fields[i]
		from := slices.IndexFunc(fields, func(gone Field) bool {
			return added.Before == nil && gone.After == nil && lastStep(gone.Path) == lastStep(added.Path) && model.Equal(*gone.Before, *added.After)
		})
		if from < 0 {
			continue
		}

		fields[i].Before = fields[from].Before
		fields[i].MovedFrom = fields[from].Path
		fields = slices.Delete(fields, from, from+1)
		if from < i {
			i--
		}
	}
	return fields
}

// lastStep returns the end of a path: an item's name with its bracket, or a field's name with its dot.
func lastStep(path string) string {
	if strings.HasSuffix(path, "]") && !numberedItem.MatchString(path) {
		return path[max(0, strings.LastIndex(path, "[")):]
	}
	return path[max(0, strings.LastIndex(path, ".")):]
}

// numberedItem matches a path that ends in an item without a name.
var numberedItem = regexp.MustCompile(`\[\d+]$`)

// Lines returns a unified diff of the two values, or nothing if both fit on the path's own line.
func (f Field) Lines() []string {
	if fitsInline(f.Before) && fitsInline(f.After) {
		return nil
	}
	return lineDiff(asText(f.Before), asText(f.After))
}

// fitsInline reports whether a value is absent, or is short and has no line break.
func fitsInline(value *any) bool {
	if value == nil {
		return true
	}
	text, _ := (*value).(string)
	return !strings.Contains(text, "\n") && len(model.JSON(*value)) <= maxInlineLength
}

// asText returns a string as it is, any other value as YAML, and nothing for one that is absent.
func asText(value *any) string {
	if value == nil {
		return ""
	}
	if text, isString := (*value).(string); isString {
		return text
	}
	data, _ := yaml.Marshal(*value) // It was decoded from JSON.
	return string(data)
}

// lineDiff returns the lines of a unified diff, without the names of the files.
// It is empty if the texts are equal, as they are when only a Secret's value differs.
func lineDiff(before, after string) []string {
	// A missing final line break is worth a remark only if the other text has one.
	if !strings.HasSuffix(before, "\n") && !strings.HasSuffix(after, "\n") {
		before = withFinalLineBreak(before)
		after = withFinalLineBreak(after)
	}
	unified := udiff.Unified("before", "after", before, after)
	lines := strings.Split(strings.TrimSuffix(unified, "\n"), "\n")

	// The first two lines name the files. The third gives the place of the first hunk,
	// which goes without saying if there was at most one line, or none is left.
	headerLines := 2
	if strings.Count(before, "\n") <= 1 || after == "" {
		headerLines++
	}
	return lines[min(headerLines, len(lines)):]
}

// withFinalLineBreak ends a text with a line break, unless it is empty.
func withFinalLineBreak(text string) string {
	if text == "" {
		return ""
	}
	return text + "\n"
}
