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
	fence       = regexp.MustCompile("(?ms)^```(sh|console|yaml)\n(.*?)^```")
	fileComment = regexp.MustCompile(`^# (\S+\.yaml)\n`)
)

// TestManual runs each page's classcheck commands, in order, in a copy of the templates and CRDs.
func TestManual(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	pages, err := filepath.Glob("../../docs/*.md")
	g.Expect(err).NotTo(HaveOccurred())
	folders := map[string]string{"../../README.md": ".", "../../templates/clusterclass/README.md": "templates/clusterclass"}
	for _, page := range pages {
		folders[page] = "."
	}
	scripts, commands := t.TempDir(), 0
	for page, folder := range folders {
		text, err := os.ReadFile(page)
		g.Expect(err).NotTo(HaveOccurred())
		script := scriptOf(g, string(text), folder)
		commands += strings.Count(script, "exits 0 classcheck")
		name := strings.ReplaceAll(strings.TrimPrefix(page, "../../"), "/", "-") + ".txtar"
		g.Expect(os.WriteFile(filepath.Join(scripts, name), []byte(script), 0o600)).To(Succeed())
	}
	g.Expect(commands).To(BeNumerically(">=", 10))
	runScripts(t, scripts)
}

func scriptOf(g Gomega, page, folder string) string {
	steps, files := "exec cp -R $REPO/templates $REPO/config .\ncd "+folder+"\n", ""
	for i, block := range fence.FindAllStringSubmatch(page, -1) {
		language, body, stored := block[1], strings.ReplaceAll(block[2], "\\\n", ""), fmt.Sprint("block", i)
		if language == "yaml" {
			g.Expect(yaml.YAMLToJSONStrict([]byte(body))).NotTo(BeEmpty())
			if name := fileComment.FindStringSubmatch(body); name != nil {
				steps += fmt.Sprintf("mkdir %s\ncp $WORK/%s %s\n", filepath.Dir(name[1]), stored, name[1])
				files += "-- " + stored + " --\n" + body
			}
			continue
		}
		output := ""
		for line := range strings.Lines(body) {
			command, prompted := strings.CutPrefix(line, "$ ")
			switch {
			case language == "console" && !prompted && !strings.Contains(line, ": note: "):
				output += line
			case strings.HasPrefix(command, "cd "):
				steps += command
			case strings.HasPrefix(command, "classcheck "):
				steps += "exits 0 " + command
			}
		}
		if output != "" {
			steps += "cmp stdout $WORK/" + stored + "\n"
			files += "-- " + stored + " --\n" + output
		}
	}
	return steps + files
}
