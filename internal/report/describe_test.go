package report

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/classcheck/classcheck/internal/check/describe"
)

func TestCodeSpanHoldsAnyText(t *testing.T) {
	for text, want := range map[string]string{
		"a|<b>":    "`a|<b>`",
		"a`b``c":   "```a`b``c```",
		"`a":       "`` `a ``",
		"a\n#\x1b": "`a\\n#\\x1b`",
	} {
		NewWithT(t).Expect(codeSpan(text)).To(Equal(want))
	}
}

func TestParagraphStartsNoOtherBlock(t *testing.T) {
	for text, want := range map[string]string{
		"- item":       "&#45; item",
		"12. item":     "12&#46; item",
		"    code":     "code",
		"title\n===\n": "title<br>===",
		"<script>":     "&#60;script&#62;",
	} {
		NewWithT(t).Expect(paragraph(text)).To(Equal(want))
	}
}

func TestReferenceKeepsUsersTextInItsPlace(t *testing.T) {
	const hostile = "a|b\n\n::error::\x1b[31m##[error]"
	field := describe.Field{Name: hostile, Type: "string", Description: hostile, Default: hostile}
	field.Pattern = hostile
	field.Rules = []describe.Rule{{Expression: hostile, Message: hostile}}
	patch := describe.Patch{Name: hostile, Description: hostile, EnabledIf: hostile, Writes: []describe.Write{{Path: hostile}}}
	reference := Reference{Classes: []describe.Class{{Name: hostile, Variables: []describe.Field{field}, Patches: []describe.Patch{patch}}}}

	for _, format := range []string{"text", "markdown"} {
		g := NewWithT(t)
		var text strings.Builder
		g.Expect(write(&text, format, reference, options{})).To(Succeed())
		g.Expect(text.String()).NotTo(MatchRegexp(`(?m)^\s*::|\x1b|##\[`))

		for line := range strings.Lines(text.String()) {
			if strings.HasPrefix(line, "|") {
				g.Expect(strings.Count(line, "|")).To(Equal(5), line)
			}
		}
	}
}
