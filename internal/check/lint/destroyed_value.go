package lint

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/classcheck/classcheck/internal/input/gotemplate"
	"github.com/classcheck/classcheck/internal/input/variables"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// DestroyedValue is the id of the rule about a patch that drops what was there.
const DestroyedValue = "destroyed-value"

// placeholderLengthLimit is the length from which a string is content, even if it has a placeholder's words in it.
const placeholderLengthLimit = 60

var (
	// placeholderPattern matches the strings that authors put into a template for a patch to replace.
	placeholderPattern = regexp.MustCompile(`(?i)place.?holder|(replace|change|patch|fill).?(me|this)\b|dummy|\b(set|replaced|patched|overridden|overwritten|filled).(by|in)\b` +
		`|\b(to|will).be.(set|replaced|patched|overridden|overwritten)|^(todo|tbd|fake|unused|unset|none|example|replace|x+|0+(-0+)+|<.*>)$`)
	// accumulatingKeyPattern matches the keys of lists to which several authors add, so that losing an item is never the point.
	accumulatingKeyPattern = regexp.MustCompile(`(?i)commands$|args$|sans$|^files$`)
	// identityKeys are the keys that commonly identify an item of a list, the likeliest first.
	identityKeys = []string{"name", "path", "key", "device", "type"}
)

// destroyedValue reports an operation that sets a whole map or list, and so drops what it does not repeat.
func destroyedValue(c *class) []Finding {
	findings := operationFindings{}
	for _, object := range c.tracedObjects() {
		for _, operation := range object.Operations() {
			var destroyed []model.Displaced
			for _, displaced := range operation.Displaced {
				if c.isDestroyed(object, operation, displaced) {
					destroyed = append(destroyed, displaced)
				}
			}
			if len(destroyed) > 0 {
				findings.add(object, operation, Warning, describeDestroyed(operation, destroyed))
			}
		}
	}
	return findings.list()
}

// describeDestroyed names one of the leaves that an operation destroyed, and says how to keep it.
func describeDestroyed(operation *model.Operation, destroyed []model.Displaced) string {
	// A leaf that identifies its item tells the user most.
	shown := destroyed[0]
	for _, displaced := range destroyed {
		if slices.Contains(identityKeys, displaced.Path.Last()) {
			shown = displaced
			break
		}
	}

	advice := "set only the keys that you mean to change"
	replacesList := shown.Path[len(operation.Path)].InList
	if replacesList {
		advice = "to add an item, end the path in /-"
	}
	return fmt.Sprintf("%s %s replaces all of %s, and so drops %s = %s, which %s%s; %s",
		operation.Op, operation.Pointer, operation.Path.Last(),
		pathFromTarget(operation, shown), model.Brief(shown.Value),
		describeAuthor(shown.Write), positionSuffix(shown.Position), advice)
}

// pathFromTarget returns the path of a displaced leaf, starting with the map or the list that the operation set.
func pathFromTarget(operation *model.Operation, displaced model.Displaced) fieldpath.Path {
	return displaced.Path[len(operation.Path)-1:]
}

// describeAuthor says who wrote a value, in words that follow "which".
func describeAuthor(write model.Write) string {
	switch write.Source {
	case model.SourcePatch:
		return fmt.Sprintf("patch %q wrote", write.Operation.Patch)
	case model.SourceTopology:
		return "the Cluster or the class declares"
	default:
		return "the template has"
	}
}

// isDestroyed reports whether a leaf that an operation displaced is gone from the patched template, and likely by mistake.
func (c *class) isDestroyed(object tracedObject, operation *model.Operation, displaced model.Displaced) bool {
	if isHarmlessToDisplace(operation, displaced) {
		return false
	}

	patch, source := c.sourceOf(operation)
	isConditional := patch.EnabledIf != ""
	accumulates := slices.ContainsFunc(pathFromTarget(operation, displaced), func(step fieldpath.Step) bool {
		return accumulatingKeyPattern.MatchString(step.Key)
	})
	// Whoever uses replace on a value of the template knows that the value is there.
	isDeliberate := operation.Op == "replace" && displaced.Source == model.SourceTemplate && !accumulates
	if isDeliberate && isConditional {
		// The patch is an alternative to what the template has.
		return false
	}

	patched := object.Template.Object
	leaf, isInList := splitAtList(displaced.Path, len(operation.Path))
	if !isInList {
		_, keyRemains := displaced.Path.Lookup(patched)
		return !keyRemains && (accumulates || !c.isStandInForVariable(operation, displaced))
	}
	if leaf.isInAnyItem(patched, displaced.Value) {
		return false
	}

	if len(leaf.inItem) == 0 {
		// A list of plain values that a variable feeds or switches, such as DNS servers, is one setting with a default.
		_, listRemains := leaf.list.Lookup(patched)
		isSetting := isDeliberate || isConditional || source.ValueFrom != nil
		return !listRemains || accumulates || !isSetting
	}

	// Of an item with a name, only the loss of the name counts, since the rest of it may be meant to change.
	isName := len(leaf.inItem) == 1 && leaf.inItem.Last() == identityKeyOf(operation, leaf.item)
	if !isName || isPlaceholderItem(operation, leaf.item) {
		return false
	}
	takesVariable := source.ValueFrom != nil && source.ValueFrom.Variable != ""
	return !isDeliberate || !takesVariable
}

// isStandInForVariable reports whether a displaced leaf is part of an object that the template has only until a variable's
// object takes its place. That is so if the variable can set the same field, or if the object has a placeholder in it.
func (c *class) isStandInForVariable(operation *model.Operation, displaced model.Displaced) bool {
	if displaced.Source != model.SourceTemplate || len(operation.Reads) != 1 {
		return false
	}
	read := operation.Reads[0]
	if _, isObject := read.Value.(map[string]any); !isObject || !model.Equal(read.Value, operation.Value) {
		return false
	}

	var name gotemplate.Name
	for _, step := range read.Path {
		name = append(name, cmp.Or(step.Key, gotemplate.Any))
	}
	variable := variables.Follow(c.root, name).Schema
	if variable == nil {
		return false
	}
	_, isDeclared := variable.Properties[displaced.Path[len(operation.Path)].Key]
	return isDeclared || isPlaceholderItem(operation, operation.Path)
}

// isHarmlessToDisplace reports whether an operation may displace a leaf, whatever the patch writes in its place.
func isHarmlessToDisplace(operation *model.Operation, displaced model.Displaced) bool {
	replacesOnlyThisLeaf := len(displaced.Path) == len(operation.Path)

	switch {
	case operation.Op == "remove", replacesOnlyThisLeaf:
		// That is what patches are for.
		return true
	case operation.External:
		// The class does not show what an extension means to do.
		return true
	case displaced.Source == model.SourceDefault:
		// The server sets a default again.
		return true
	case displaced.Source == model.SourceTopology && displaced.Line == 0:
		// The controller puts its own labels back.
		return true
	default:
		return isPlaceholder(displaced.Value)
	}
}

// A listLeaf is the path of a leaf that is in an item of a list, split at that item.
type listLeaf struct {
	list fieldpath.Path
	item fieldpath.Path
	// inItem leads from the item to the leaf. It is empty if the item is a plain value.
	inItem fieldpath.Path
}

// splitAtList splits a path where it first enters a list, not counting the steps before start.
func splitAtList(path fieldpath.Path, start int) (leaf listLeaf, found bool) {
	for i := start; i < len(path); i++ {
		if path[i].InList {
			return listLeaf{list: path[:i], item: path[:i+1], inItem: path[i+1:]}, true
		}
	}
	return listLeaf{}, false
}

// isInAnyItem reports whether the list in a template has the leaf's value in some item, at whichever index.
func (l listLeaf) isInAnyItem(template map[string]any, value any) bool {
	for _, item := range l.list.Items(template) {
		candidate, _ := item.Join(l.inItem).Lookup(template)
		if model.Equal(candidate, value) {
			return true
		}
	}
	return false
}

// isPlaceholder reports whether a value only stands in for a real one: it is empty, or a text such as "REPLACE_ME".
// false is a real value.
func isPlaceholder(value any) bool {
	if value != false && model.IsEmpty(value) {
		return true
	}
	text, _ := value.(string)
	// To the pattern's \b, an underscore does not end a word, and a dash does.
	text = strings.ReplaceAll(text, "_", "-")
	return len(text) < placeholderLengthLimit && placeholderPattern.MatchString(text)
}

// identityKeyOf returns the key that identifies a displaced item: the likeliest of identityKeys
// that it has, or else its first key.
func identityKeyOf(operation *model.Operation, item fieldpath.Path) string {
	var keys []string
	for _, displaced := range operation.Displaced {
		if displaced.Path.HasPrefix(item) && len(displaced.Path) == len(item)+1 {
			keys = append(keys, displaced.Path.Last())
		}
	}
	if len(keys) == 0 {
		return ""
	}

	for _, key := range identityKeys {
		if slices.Contains(keys, key) {
			return key
		}
	}
	return keys[0]
}

// isPlaceholderItem reports whether any leaf of a displaced item is a placeholder's text.
func isPlaceholderItem(operation *model.Operation, item fieldpath.Path) bool {
	return slices.ContainsFunc(operation.Displaced, func(displaced model.Displaced) bool {
		return displaced.Path.HasPrefix(item) && !model.IsEmpty(displaced.Value) && isPlaceholder(displaced.Value)
	})
}
