package manifest

import (
	"regexp"
	"strings"

	"github.com/classcheck/classcheck/internal/model"
)

// A File is the user's own text, before any ${VAR} was replaced.
type File struct {
	Name string
	Text string
	// originalLines has, for each line of the substituted text, the line of Text that it came from.
	// The two differ when a value has several lines. It is nil if nothing was substituted.
	originalLines []int
}

// position returns the place in the user's text that a line of the substituted text came from.
func (f *File) position(substitutedLine int) model.Position {
	if f.originalLines == nil {
		return model.Position{File: f.Name, Line: substitutedLine}
	}
	clamped := min(max(substitutedLine, 1), len(f.originalLines))
	return model.Position{File: f.Name, Line: f.originalLines[clamped-1]}
}

// A Use is one ${VAR} in the user's text.
type Use struct {
	model.Position
	Name string
	// Default is the text of its default, as in ${VAR:=default}. It is empty if there is none.
	Default string
	// IsOptional is set if the use is meant to work without a value, as one with an empty default is too.
	IsOptional bool
}

// variableUse matches the start of a ${VAR} and captures the name.
// It also matches the escape $$, with no name, so that $${VAR} is not taken for a use.
var variableUse = regexp.MustCompile(`\$\$|\$\{[\s#]*(\w+)`)

// variableDefault matches what follows the name in a ${VAR} with a default, and captures the start of that default.
var variableDefault = regexp.MustCompile(`^(?::=|:-|=)([^}]{0,100})`)

// Uses lists the ${VAR}s in the file, in order.
func (f *File) Uses() []Use {
	var uses []Use
	number := 0
	for line := range strings.Lines(f.Text) {
		number++
		for _, match := range variableUse.FindAllStringSubmatchIndex(line, -1) {
			nameStart, nameEnd := match[2], match[3]
			if nameStart < 0 {
				continue
			}

			use := Use{Position: model.Position{File: f.Name, Line: number}, Name: line[nameStart:nameEnd]}
			if found := variableDefault.FindStringSubmatch(line[nameEnd:]); found != nil {
				use.Default = found[1]
				use.IsOptional = true
			}
			use.IsOptional = use.IsOptional || strings.HasPrefix(line[nameEnd:], ":+")
			uses = append(uses, use)
		}
	}
	return uses
}
