package lint

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/classcheck/classcheck/internal/check/boot"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/input/variables"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// isDueToMadeUpValue reports whether a value that classcheck made up may be to blame for a fault.
// The word "example" is no flag and no audit policy, and that says nothing about the class.
func (b *bootCluster) isDueToMadeUpValue(fault boot.Fault, write model.Write) bool {
	if write.Operation == nil {
		return false
	}

	for _, read := range write.Operation.Reads {
		if !isMadeUp(b.source, read) {
			continue
		}
		if holdsMadeUpValue(cmp.Or(fault.Cause, fault.Text), read.Value, b.valuesInSchema(read.Path[0].Key)) {
			return true
		}
	}
	return false
}

// isMadeUp reports whether a value that a patch has read is one that classcheck has put into the Cluster.
func isMadeUp(cluster *input.Cluster, read model.Read) bool {
	isGiven := read.Source == model.FromCluster || read.Source == model.FromOverride
	return isGiven && slices.Contains(cluster.MadeUp.Variables, read.Path[0].Key)
}

// holdsMadeUpValue reports whether the text of a fault has a part of a value, other than those that the class offers.
// An empty text stands for a whole field, and so has every part.
func holdsMadeUpValue(text string, value any, offered []string) bool {
	for _, leaf := range fieldpath.Path(nil).Leaves(value) {
		hasMadeUpKey := slices.ContainsFunc(leaf.Path, func(step fieldpath.Step) bool { return step.Key == variables.MapKey })
		if hasMadeUpKey && strings.Contains(text, variables.MapKey) {
			return true
		}
		if slices.Contains(offered, model.JSON(leaf.Value)) {
			continue
		}

		switch part := leaf.Value.(type) {
		case string:
			// A template may change the case.
			if text == "" || strings.Contains(strings.ToLower(text), strings.ToLower(part)) {
				return true
			}
		case int64, float64:
			if text == "" || isMadeOfNumber(text, model.JSON(part)) {
				return true
			}
		}
	}
	return false
}

// isMadeOfNumber reports whether a text is a number, alone or with other numbers and punctuation, as in a range.
func isMadeOfNumber(text, number string) bool {
	numbers := strings.FieldsFunc(text, func(character rune) bool { return !unicode.IsDigit(character) })
	return text == number || !strings.ContainsFunc(text, unicode.IsLetter) && slices.Contains(numbers, number)
}

// valuesInSchema returns, as JSON, each scalar that a variable's schema has in an enum, a default or an example.
func (b *bootCluster) valuesInSchema(name string) []string {
	path, _ := b.source.Class.VariablePath(name)
	declaration, _ := path.Child("schema").Lookup(b.source.Class.Object.Object)

	offersValue := func(step fieldpath.Step) bool {
		return slices.Contains([]string{"enum", "default", "example"}, step.Key)
	}
	var offered []string
	for _, leaf := range fieldpath.Path(nil).Leaves(declaration) {
		if slices.ContainsFunc(leaf.Path, offersValue) {
			offered = append(offered, model.JSON(leaf.Value))
		}
	}
	return offered
}
