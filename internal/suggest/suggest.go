// Package suggest finds the name that a user probably meant.
package suggest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the candidate closest to name, if one is close enough to be a slip.
func Nearest(name string, candidates []string) (string, bool) {
	best, bestDistance := "", min(max(2, len(name)/3), len(name)-1)+1
	for _, candidate := range slices.Sorted(slices.Values(candidates)) {
		distance := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(candidate))
		if candidate != name && distance < bestDistance {
			best, bestDistance = candidate, distance
		}
	}
	return best, best != ""
}

// Hint is a question to append to a message, or empty if no candidate is close.
func Hint(name string, candidates []string) string {
	if nearest, found := Nearest(name, candidates); found {
		return fmt.Sprintf("; did you mean %q?", nearest)
	}
	return ""
}
