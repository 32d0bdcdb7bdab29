package expect

import (
	"fmt"

	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// maxDifferences is the most differences that are reported for one value.
// It keeps a message readable when two large values have little in common.
const maxDifferences = 10

// A Failure is one thing that is not as expected.
type Failure struct {
	// Field is the field of the object that is wrong, so that the caller can add which patch
	// wrote it. It is nil if the failure is not about one field.
	Field fieldpath.Path
	// Text is the message for the user. It names the path.
	Text string
	// IsMistake is set if the expectation is at fault, so that no object could meet it.
	IsMistake bool
}

// At puts a path before a message. For the root, which has an empty path, it returns the message alone.
func At(path fieldpath.Path, text string) string {
	if len(path) == 0 {
		return text
	}
	return path.String() + ": " + text
}

// Report turns the differences below a match into failures. If there are
// too many, it reports the first, and the last failure counts the rest.
func Report(match Match, differences []Difference) []Failure {
	reported := differences[:min(len(differences), maxDifferences)]

	var failures []Failure
	for _, difference := range reported {
		failures = append(failures, Failure{
			Field: match.fieldOf(difference.Path),
			Text:  At(difference.Path, difference.Describe(model.Brief)),
		})
	}

	if omitted := len(differences) - len(reported); omitted > 0 {
		failures[len(failures)-1].Text += fmt.Sprintf(" (and %d more differences)", omitted)
	}
	return failures
}
