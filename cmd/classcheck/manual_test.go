package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"
)

var (
	// codeBlock matches a fenced block, and captures its language and its body.
	codeBlock = regexp.MustCompile("(?ms)^```(sh|console|yaml)\n(.*?)^```")
	// fileComment matches a first line that names a YAML file.
	fileComment = regexp.MustCompile(`^# (\S+\.yaml)\n`)
)

// TestManual runs each page's classcheck commands, in order, in a copy of the templates and CRDs.
func TestManual(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	pages, err := filepath.Glob("../../docs/*.md")
	g.Expect(err).NotTo(HaveOccurred())

	// folders has, for each page, the folder in which its commands start.
	folders := map[string]string{"../../README.md": ".", "../../templates/clusterclass/README.md": "templates/clusterclass"}
	for _, page := range pages {
		folders[page] = "."
	}

	scripts := t.TempDir()
	commands := 0
	for page, folder := range folders {
		text, err := os.ReadFile(page)
		g.Expect(err).NotTo(HaveOccurred())
		script := scriptOf(g, string(text), folder)
		commands += strings.Count(script, "exits 0 classcheck")

		name := strings.ReplaceAll(strings.TrimPrefix(page, "../../"), "/", "-") + ".txtar"
		g.Expect(os.WriteFile(filepath.Join(scripts, name), []byte(script), 0o600)).To(Succeed())
	}

	// Too few commands would mean that the blocks are not being recognised.
	g.Expect(commands).To(BeNumerically(">=", 10))
	runScripts(t, scripts)
}

// scriptOf turns the code blocks of a page into a script that runs in a folder. It checks that each
// YAML block parses, and saves one that starts with a file's name under that name.
func scriptOf(g Gomega, page, folder string) string {
	steps := "rm class.yaml cluster.yaml crds\nexec cp -R $REPO/templates $REPO/config .\ncd " + folder + "\n"
	files := ""

	for i, block := range codeBlock.FindAllStringSubmatch(page, -1) {
		language := block[1]
		body := strings.ReplaceAll(block[2], "\\\n", "") // This joins continued lines.
		stored := fmt.Sprint("block", i)

		if language == "yaml" {
			g.Expect(yaml.YAMLToJSONStrict([]byte(body))).NotTo(BeEmpty())
			if name := fileComment.FindStringSubmatch(body); name != nil {
				steps += fmt.Sprintf("mkdir %s\ncp $WORK/%s %s\n", filepath.Dir(name[1]), stored, name[1])
				files += "-- " + stored + " --\n" + body
			}
			continue
		}

		commands, output := parseShellBlock(language, body)
		steps += commands
		if output != "" {
			steps += "cmp stdout $WORK/" + stored + "\n"
			files += "-- " + stored + " --\n" + output
		}
	}
	return steps + files
}

// parseShellBlock returns a block's cd and classcheck commands as lines of a script. For a console
// block it also returns the output that is shown, without the notes, which go to standard error.
func parseShellBlock(language, body string) (commands, output string) {
	for line := range strings.Lines(body) {
		command, hasPrompt := strings.CutPrefix(line, "$ ")
		switch {
		case language == "console" && !hasPrompt && !strings.Contains(line, ": note: "):
			output += line
		case strings.HasPrefix(command, "cd "):
			commands += command
		case strings.HasPrefix(command, "classcheck "):
			commands += "exits 0 " + command
		}
	}
	return commands, output
}
