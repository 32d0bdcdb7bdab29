// Package suggest finds the name that a user probably meant.
package suggest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// maxDistance is the most edits that still count as a slip.
const maxDistance = 3

// Nearest returns the candidate closest to name, if one is close enough to be a slip.
func Nearest(name string, candidates []string) (string, bool) {
	best, bestDistance := "", maxDistance+1
	for _, candidate := range slices.Sorted(slices.Values(candidates)) {
		a, b := strings.ToLower(name), strings.ToLower(candidate)
		distance := levenshtein.ComputeDistance(a, b)
		if candidate != name && distance < bestDistance && isSlip(a, b, distance) {
			best, bestDistance = candidate, distance
		}
	}
	return best, best != ""
}

// isSlip allows an edit for every four letters, two swapped letters, or a forgotten ending.
func isSlip(a, b string, distance int) bool {
	sorted := func(text string) []byte { return slices.Sorted(slices.Values([]byte(text))) }
	return distance < min(len(a), len(b)) &&
		(distance <= max(1, len(a)/4) || distance == 2 && slices.Equal(sorted(a), sorted(b)) || strings.HasPrefix(a, b) || strings.HasPrefix(b, a))
}

// Hint is a question to append to a message, or empty if no candidate is close.
func Hint(name string, candidates []string) string {
	if nearest, found := Nearest(name, candidates); found {
		return fmt.Sprintf("; did you mean %q?", nearest)
	}
	return ""
}
