package classcheck

import (
	"go/scanner"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// adviceWithFlag matches a sentence that tells the user of one of the command's flags.
var adviceWithFlag = regexp.MustCompile(`\b(with|as|into|or) (--[a-z]|-f\b)`)

// stringsIn returns the string literals of a Go file.
func stringsIn(t *testing.T, path string) []string {
	source, err := os.ReadFile(path)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())

	var tokens scanner.Scanner
	tokens.Init(token.NewFileSet().AddFile(path, -1, len(source)), source, nil, 0)

	var texts []string
	for _, kind, literal := tokens.Scan(); kind != token.EOF; _, kind, literal = tokens.Scan() {
		if text, err := strconv.Unquote(literal); kind == token.STRING && err == nil {
			texts = append(texts, text)
		}
	}
	return texts
}

func TestNoMessageBelowTheLibraryNamesAFlag(t *testing.T) {
	g := NewWithT(t)
	rewritten := 0
	check := func(path string, _ fs.DirEntry, err error) error {
		// Only commands read commits, and --help is the flag of a provider's manager.
		if !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") || strings.Contains(path, "gitref") {
			return err
		}
		for _, text := range stringsIn(t, path) {
			if adviceWithFlag.MatchString(text) && !strings.HasSuffix(text, "--help") {
				g.Expect(textWithGoNames(text)).NotTo(MatchRegexp(adviceWithFlag.String()), path)
				rewritten++
			}
		}
		return err
	}

	for _, folder := range []string{"internal/input", "internal/engine", "internal/check/expect"} {
		g.Expect(filepath.WalkDir(folder, check)).To(Succeed())
	}
	g.Expect(rewritten).To(BeNumerically(">", 10), "the search has to find the messages")
}
