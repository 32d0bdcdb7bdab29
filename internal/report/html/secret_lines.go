package html

import (
	"regexp"
	"slices"
	"strings"

	nodes "go.yaml.in/yaml/v3"
)

var (
	// secretKind matches what makes a Secret: its kind, or a kustomization's generator.
	secretKind = regexp.MustCompile(`kind\W+Secret\b|\bsecretGenerator\b`)
	// ownKindIsSecret matches a document that is a Secret itself, and does not only refer to one.
	ownKindIsSecret = regexp.MustCompile(`(?m)^kind\W+Secret\b`)
	// publicLine matches the lines of a Secret that say what it is, and the keys that have no value on their line.
	publicLine = regexp.MustCompile(`^(---|(apiVersion|kind|type): [\w./-]+|  (name|namespace): [\w.${}-]+|(metadata|data|stringData):)\s*$`)
	// secretKey matches a key below which the values of such a Secret stand.
	secretKey = regexp.MustCompile(`\b(data|stringData|secretGenerator)["']?\s*:`)
)

// secretLines returns a function that tells whether a line of the document may hold the value of a Secret.
//
// It goes by the text alone. The redactor is not enough here, because it does not know the
// Secrets of a document that could not be read, and JSON may spell a value with any escapes.
func (d document) secretLines() func(index int) bool {
	text := strings.Join(d.lines[d.start:d.end], "\n")
	if !secretKind.MatchString(text) {
		return func(int) bool { return false }
	}

	// A mistake may have put a value anywhere in a Secret, or in a document that does not parse.
	var root nodes.Node
	isBroken := nodes.Unmarshal([]byte(text), &root) != nil
	if ownKindIsSecret.MatchString(text) || (isBroken && secretKey.MatchString(text)) {
		return func(index int) bool { return !publicLine.MatchString(d.lines[index]) }
	}

	return func(index int) bool {
		hasKey := func(i int) bool { return secretKey.MatchString(d.lines[i]) }
		return hasKey(index) || slices.ContainsFunc(d.parentsOf(index), hasKey)
	}
}
