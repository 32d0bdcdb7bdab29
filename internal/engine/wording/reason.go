package wording

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/classcheck/classcheck/internal/model"
)

// The functions in this file read the message of a [Cause] that comes from Kubernetes' own validation.

var (
	invalidValue     = regexp.MustCompile(`^(Invalid value|Unsupported value|Duplicate value|Too (long|many|short|few))`)
	quotedScalar     = regexp.MustCompile(`^(Invalid|Unsupported|Duplicate) value: ("|-?\d)`)
	unsupportedValue = regexp.MustCompile(`^Unsupported value: "([^"\\]*)": supported values: (.*)$`)
)

// ReasonOf sorts the message of a refusal into one of the kinds that classcheck acts on.
func ReasonOf(message string) model.Reason {
	switch {
	case strings.Contains(message, "version cannot be changed"):
		return model.ReasonUpgradeInProgress
	case invalidValue.MatchString(message):
		return model.ReasonInvalidValue
	default:
		return model.ReasonOther
	}
}

// IsRequired reports whether a refusal is for a value that is missing.
func IsRequired(message string) bool {
	return strings.HasPrefix(message, "Required value")
}

// IsWrongType reports whether a refusal is for the type of a value, and not for the value itself.
func IsWrongType(message string) bool {
	return strings.Contains(message, "must be of type ") && strings.Contains(message, ", not ") ||
		strings.HasPrefix(message, "expected ") || strings.Contains(message, "cannot unmarshal")
}

// FailsAlternatives reports whether a refusal sums up that a value fits none of a schema's anyOf or oneOf. It quotes the field, and not the value.
func FailsAlternatives(message string) bool {
	return strings.Contains(message, "(anyOf)") || strings.Contains(message, "(oneOf)")
}

// IsBoundPastFormat reports whether a refusal is for a CRD's own minimum or maximum, which does not fit the field's format.
func IsBoundPastFormat(message string) bool {
	return strings.Contains(message, " boundary value must be of type ")
}

// QuotesValue reports whether a refusal shows the scalar that it is about.
func QuotesValue(message string) bool {
	return quotedScalar.MatchString(message)
}

// IsImmutable reports whether a webhook or a CRD's rule says that a field cannot change.
func IsImmutable(message string) bool {
	return strings.Contains(message, "immutable")
}

// UnsupportedValue returns the string that an enum refused, and those that it takes.
func UnsupportedValue(message string) (value string, supported []string, found bool) {
	match := unsupportedValue.FindStringSubmatch(message)
	if match == nil {
		return "", nil, false
	}
	list := strings.ReplaceAll(match[2], `"`, "")
	return match[1], strings.Split(list, ", "), true
}

// IsUndeclaredField reports whether server-side apply refused a field because the schema lacks it.
func IsUndeclaredField(message string) bool {
	return strings.HasSuffix(message, "field not declared in schema")
}

// IsUndecodable reports whether a webhook could not decode an object, because a value does not fit its Go type.
func IsUndecodable(message string) bool {
	return strings.Contains(message, "cannot unmarshal") || strings.Contains(message, "quantities must match")
}

// InvalidDuration reports whether a webhook could not decode an object because text is not a duration.
// If so, cause is what Go's parser said of it.
func InvalidDuration(message, text string) (cause string, found bool) {
	_, cause, found = strings.Cut(message, "time: ")
	if !found || !strings.HasSuffix(cause, "duration "+strconv.Quote(text)) {
		return "", false
	}
	return cause, true
}

// NamesField reports whether a message has the name of a field as a word of its own.
func NamesField(message, name string) bool {
	isSeparator := func(r rune) bool { return strings.ContainsRune(` .,:;"'()[]`, r) }
	return slices.Contains(strings.FieldsFunc(message, isSeparator), name)
}
