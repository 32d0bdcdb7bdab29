package lint

import (
	"regexp"
	"slices"
	"strings"

	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/suggest"
)

// BadIgnore is the id of the rule about the ignore comments themselves.
const BadIgnore = "bad-ignore"

// ignorePattern matches an ignore comment, and captures the id of its rule.
var ignorePattern = regexp.MustCompile(`(?:^|\s)#\s*classcheck:ignore\b[ \t]*([\w-]*)`)

// An ignoreComment is a "# classcheck:ignore RULE", which silences one rule on some lines of its file.
type ignoreComment struct {
	// Position is where the comment itself stands.
	model.Position
	rule string
	// firstLine and lastLine bound the lines that it covers. Both are included.
	firstLine int
	lastLine  int
	// used is set once the comment has silenced a finding.
	used bool
}

// Silence drops the findings that a comment in one of the files ignores,
// and adds a finding for each such comment that does nothing.
func Silence(findings []Finding, files []*manifest.File) []Finding {
	var comments []*ignoreComment
	for _, file := range files {
		comments = append(comments, findIgnoreComments(file)...)
	}

	kept := slices.DeleteFunc(slices.Clone(findings), func(finding Finding) bool {
		silenced := false
		for _, comment := range comments {
			if comment.silences(finding) {
				comment.used = true
				silenced = true
			}
		}
		return silenced
	})

	for _, comment := range comments {
		kept = append(kept, comment.mistakes()...)
	}
	return kept
}

// silences reports whether the comment applies to a finding. None applies to a rejection.
func (c *ignoreComment) silences(finding Finding) bool {
	if c.rule != finding.Rule || c.rule == Rejected || finding.IsRefusal {
		return false
	}
	return c.File == finding.File && c.firstLine <= finding.Line && finding.Line <= c.lastLine
}

// mistakes returns the bad-ignore finding about the comment, if it has one.
func (c *ignoreComment) mistakes() []Finding {
	finding := Finding{Problem: model.Problem{Position: c.Position}, Rule: BadIgnore, Severity: Warning}
	switch {
	case c.rule == Rejected:
		finding.Message = "what Cluster API refuses cannot be ignored"
	case !slices.Contains(Rules(), c.rule):
		finding.Message = "classcheck:ignore must be followed by the id of a rule" + suggest.Hint(c.rule, Rules())
	case !c.used:
		finding.Severity = Info
		finding.Message = "there is no " + c.rule + " finding here to ignore"
	default:
		return nil
	}
	return []Finding{finding}
}

// findIgnoreComments returns the ignore comments of a file.
func findIgnoreComments(file *manifest.File) []*ignoreComment {
	var comments []*ignoreComment
	lines := strings.Split(file.Text, "\n")
	for index, line := range lines {
		match := ignorePattern.FindStringSubmatch(line)
		if match == nil {
			continue
		}
		first, last := coveredLines(lines, index)
		comments = append(comments, &ignoreComment{
			Position:  model.Position{File: file.Name, Line: index + 1},
			rule:      match[1],
			firstLine: first + 1,
			lastLine:  last + 1,
		})
	}
	return comments
}

// coveredLines returns the indexes of the first and the last line that a comment covers. That is its
// own line or, if it stands alone, the next line with content, and all that is nested below that line.
func coveredLines(lines []string, commentIndex int) (first, last int) {
	first = commentIndex
	for first < len(lines)-1 && isBlankOrComment(lines[first]) {
		first++
	}

	last = first
	for _, line := range lines[first+1:] {
		isNested := nestingDepth(line) > nestingDepth(lines[first])
		if !isNested && !isBlankOrComment(line) {
			break
		}
		last++
	}
	return first, last
}

// isBlankOrComment reports whether a line of YAML has no content.
func isBlankOrComment(line string) bool {
	text := strings.TrimSpace(line)
	return text == "" || text[0] == '#'
}

// nestingDepth orders lines of YAML by how deeply they are nested. The dash of a list item
// counts as half a space, because a list need not be indented below its key.
func nestingDepth(line string) int {
	text := strings.TrimLeft(line, " ")
	depth := 2 * (len(line) - len(text))
	if strings.HasPrefix(text, "- ") {
		depth++
	}
	return depth
}
