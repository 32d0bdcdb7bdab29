package lint

import "testing"

func TestIgnore(t *testing.T) {
	two := patches(withoutBraces("p", "no braces").Add(text, "x"), withoutBraces("q", "nor here").Add(number, 1))
	above := func(comment string) []string {
		return says("  - definitions:\n", "  # "+comment+"\n\n  - definitions:\n")
	}
	t.Run("findings", func(t *testing.T) {
		check(t, "never-enabled", map[string]fixture{
			"above a patch, for that one only": {patches: two, edits: above("classcheck:ignore never-enabled as it should be"), want: says(`patch "q"`)},
			"on the line":                      {patches: two, edits: says("nor here", "nor here # classcheck:ignore never-enabled"), want: says(`patch "p"`)},
			"above the list":                   {patches: two, edits: says("  patches:\n", "  # classcheck:ignore never-enabled\n  patches:\n")},
			"for another rule":                 {patches: two, edits: above("classcheck:ignore lost-write"), want: says(`patch "p"`, `patch "q"`)},
		})
	})
	t.Run("comments", func(t *testing.T) {
		check(t, "bad-ignore", map[string]fixture{
			"a misspelt rule":   {patches: two, edits: above("classcheck:ignore never-enable"), want: says(`did you mean "never-enabled"?`)},
			"nothing to ignore": {patches: two, edits: above("classcheck:ignore lost-write"), want: says("info: there is no lost-write finding")},
			"a rejection":       {patches: writes(number, "x"), edits: above("classcheck:ignore rejected"), want: says("cannot be ignored")},
		})
	})
}
