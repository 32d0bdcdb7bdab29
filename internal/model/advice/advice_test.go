package advice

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

// adviceIn returns the messages that name a flag, from the code in some folders of internal.
func adviceIn(t *testing.T, folders ...string) []string {
	var messages []string
	collect := func(path string, _ fs.DirEntry, err error) error {
		// Only commands read commits.
		if !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") || strings.Contains(path, "gitref") {
			return err
		}
		for _, text := range stringsIn(t, path) {
			// --help is the flag of a provider's manager.
			if adviceWithFlag.MatchString(text) && !strings.HasSuffix(text, "--help") {
				messages = append(messages, text)
			}
		}
		return err
	}

	g := NewWithT(t)
	for _, folder := range folders {
		g.Expect(filepath.WalkDir(filepath.Join("../..", folder), collect)).To(Succeed())
	}
	g.Expect(len(messages)).To(BeNumerically(">", 10), "the search has to find the messages")
	return messages
}

func TestNoMessageOfTheLibraryNamesAFlag(t *testing.T) {
	for _, message := range adviceIn(t, "input", "engine", "check/expect") {
		NewWithT(t).Expect(ForLibrary(message)).NotTo(MatchRegexp(adviceWithFlag.String()))
	}
}

func TestNoMessageAboutASuitesInputNamesAFlag(t *testing.T) {
	for _, message := range adviceIn(t, "input", "engine", "check/expect") {
		// This flag is about the backend, which a suite does not choose.
		if !strings.Contains(message, "--install-crds") {
			NewWithT(t).Expect(ForSuite(message)).NotTo(MatchRegexp(adviceWithFlag.String()))
		}
	}
}

func TestAFlagInTheUsersTextStays(t *testing.T) {
	message := `spec.command: want "run --env x --crds y", got "run --update"`
	NewWithT(t).Expect([]string{ForLibrary(message), ForSuite(message)}).To(HaveEach(message))
}
