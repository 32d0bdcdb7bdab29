package filewatch

import (
	"os"
	"testing"

	. "github.com/onsi/gomega"
)

func TestWaitReturnsWhatHasChangedOnce(t *testing.T) {
	g := NewWithT(t)
	t.Chdir(t.TempDir())
	save := func(path, text string) { g.Expect(os.WriteFile(path, []byte(text), 0o600)).To(Succeed()) }
	g.Expect(os.Mkdir("folder", 0o750)).To(Succeed())
	save("vars.env", "old")

	watcher := &Watcher{Outputs: []string{"folder/report.json"}}
	watcher.Add("folder", "vars.env", "later.yaml", "")

	save("folder/report.json", "{}")
	save("later.yaml", "new")
	g.Expect(watcher.Wait(t.Context())).To(ConsistOf("later.yaml"))

	// A path that is added again keeps the state that it had at first.
	save("folder/class.yaml", "new")
	g.Expect(os.Remove("vars.env")).To(Succeed())
	watcher.Add("folder")
	g.Expect(watcher.Wait(t.Context())).To(ConsistOf("folder", "vars.env"))
}

func TestNamesShowNoPattern(t *testing.T) {
	paths := []string{Matching("suites", "*.yaml"), Matching("a.test.yaml", "*.yaml"), "a.test.yaml", "class.yaml"}
	NewWithT(t).Expect(Names(paths)).To(Equal([]string{"suites", "a.test.yaml", "class.yaml"}))
}
