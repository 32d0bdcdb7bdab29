package clusterschema

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"
	"unicode"
)

// formatOutlines has, for some formats, a pattern that every value of the format matches.
// The keyword "format" would not do: editors mean other things by "uri", "email" and "ipv4" than Kubernetes does.
var formatOutlines = map[string]string{
	"cidr":      `^[0-9A-Fa-f:.]+/[0-9]+$`,
	"date":      `^[0-9]{4}-[0-9]{2}-[0-9]{2}$`,
	"date-time": `^[0-9]{4}-[0-9]{2}-[0-9]{2}[Tt][0-9]{2}:[0-9]{2}:[0-9]{2}`,
	"email":     `@`,
	"ipv4":      `^([0-9A-Fa-f:]*:)?[0-9]+(\.[0-9]+){3}$`,
	"ipv6":      `^[0-9A-Fa-f]*:[0-9A-Fa-f:.]+$`,
	"uri":       `^([A-Za-z][A-Za-z0-9+.-]*:|/|\*$)`,
	"uuid":      `^[0-9A-Fa-f]{8}(-?[0-9A-Fa-f]{4}){3}-?[0-9A-Fa-f]{12}$`,
}

// The pieces of a pattern that Go and JavaScript both accept, and read in the same way.
const (
	portableCharacter = `[^\\[\]{}]`
	portableEscape    = `\\[dDwWnrt^$\\.*+?()[\]{}|/]`
	portableClass     = `\[(?:[^\\[\]]|\\-|` + portableEscape + `)+\]`
	portableCount     = `\{[0-9]+(?:,[0-9]*)?\}`
)

var (
	// portablePieces matches a pattern that has only those pieces.
	portablePieces = regexp.MustCompile(`^(?:` + portableCharacter + `|` + portableEscape + `|` + portableClass + `|` + portableCount + `)*$`)
	// goOnly matches what only Go makes of them: flags, named groups, and a hyphen beside \d or \w in a class.
	goOnly = regexp.MustCompile(`\(\?[^:]|\\[dDwW]-[^\]]|-\\[dDwW]`)
)

// translatePattern turns a pattern in Go's syntax, which Kubernetes uses, into one in JavaScript's, which JSON Schema uses.
// Where it can, it keeps the text, since an editor's message shows that. ok is false if there is no translation.
func translatePattern(pattern string) (translated string, ok bool) {
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return "", false
	}
	if portablePieces.MatchString(pattern) && !goOnly.MatchString(pattern) {
		return pattern, true
	}

	translated, ok = writePattern(parsed)
	// A range that ends at half a surrogate pair cannot be written.
	if _, err := syntax.Parse(translated, syntax.Perl); err != nil {
		return "", false
	}
	return translated, ok
}

// simplePatterns has the text of the nodes that have no operands.
var simplePatterns = map[syntax.Op]string{
	syntax.OpNoMatch:        `[^\s\S]`,
	syntax.OpEmptyMatch:     ``,
	syntax.OpAnyCharNotNL:   `[^\n]`,
	syntax.OpAnyChar:        `[\s\S]`,
	syntax.OpBeginText:      `^`,
	syntax.OpEndText:        `$`,
	syntax.OpWordBoundary:   `\b`,
	syntax.OpNoWordBoundary: `\B`,
}

// writePattern writes a parsed pattern in the syntax that both languages share. That lacks the anchors of (?m).
func writePattern(node *syntax.Regexp) (text string, ok bool) {
	var operands []string
	for _, sub := range node.Sub {
		operand, ok := writePattern(sub)
		if !ok {
			return "", false
		}
		operands = append(operands, operand)
	}

	switch node.Op {
	case syntax.OpLiteral:
		return writeLiteral(node), true
	case syntax.OpCharClass:
		return writeClass(node.Rune), true
	case syntax.OpConcat, syntax.OpCapture:
		return strings.Join(operands, ""), true
	case syntax.OpAlternate:
		return "(?:" + strings.Join(operands, "|") + ")", true
	case syntax.OpStar, syntax.OpPlus, syntax.OpQuest, syntax.OpRepeat:
		if node.Sub[0].Op == syntax.OpCharClass {
			return operands[0] + quantifier(node), true
		}
		return "(?:" + operands[0] + ")" + quantifier(node), true
	default:
		text, ok = simplePatterns[node.Op]
		return text, ok
	}
}

// quantifier returns what follows the operand of a repetition.
func quantifier(node *syntax.Regexp) string {
	switch {
	case node.Op == syntax.OpStar:
		return "*"
	case node.Op == syntax.OpPlus:
		return "+"
	case node.Op == syntax.OpQuest:
		return "?"
	case node.Max < 0:
		return fmt.Sprintf("{%d,}", node.Min)
	default:
		return fmt.Sprintf("{%d,%d}", node.Min, node.Max)
	}
}

// writeLiteral writes a literal. Where case is ignored, each letter becomes a class of its forms.
func writeLiteral(node *syntax.Regexp) string {
	var text strings.Builder
	for _, character := range node.Rune {
		if node.Flags&syntax.FoldCase == 0 || unicode.SimpleFold(character) == character {
			text.WriteString(writeCharacter(character))
			continue
		}

		text.WriteString("[" + string(character))
		for form := unicode.SimpleFold(character); form != character; form = unicode.SimpleFold(form) {
			text.WriteRune(form)
		}
		text.WriteString("]")
	}
	return text.String()
}

// writeClass writes a class of characters. ranges has the first and the last character of each range, in order.
func writeClass(ranges []rune) string {
	if len(ranges) == 0 {
		return simplePatterns[syntax.OpNoMatch]
	}

	var text strings.Builder
	text.WriteString("[")
	for i := 0; i < len(ranges); i += 2 {
		text.WriteString(writeClassMember(ranges[i]))
		if ranges[i+1] != ranges[i] {
			text.WriteString("-" + writeClassMember(ranges[i+1]))
		}
	}
	text.WriteString("]")
	return text.String()
}

// writeClassMember is writeCharacter inside a class. JavaScript allows an escaped hyphen only there.
func writeClassMember(character rune) string {
	if character == '-' {
		return `\-`
	}
	return writeCharacter(character)
}

// writeCharacter writes a pattern that matches one character.
func writeCharacter(character rune) string {
	if unicode.IsControl(character) {
		return fmt.Sprintf(`\x%02x`, character)
	}
	return regexp.QuoteMeta(string(character))
}
