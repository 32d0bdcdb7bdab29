package filewatch

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

func TestWhichFilesCount(t *testing.T) {
	suites := Matching("top", "*test.yaml")
	for name, test := range map[string]struct {
		watched, saved string
		counts         bool
	}{
		"a chart's helper":          {"top", "top/chart/templates/_helpers.tpl", true},
		"a chart named by its file": {"top/chart/Chart.yaml", "top/chart/files/script.sh", true},
		"a swap file in a chart":    {"top", "top/chart/templates/.class.yaml.swp", false},
		"a file behind a link":      {"top", "elsewhere/class.yaml", true},
		"a name that matches":       {suites, "elsewhere/A.TEST.yaml", true},
		"a name that does not":      {suites, "top/output.json", false},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			t.Chdir(t.TempDir())
			save := func(path string) {
				g.Expect(os.MkdirAll(filepath.Dir(path), 0o750)).To(Succeed())
				g.Expect(os.WriteFile(path, nil, 0o600)).To(Succeed())
			}
			save("top/chart/Chart.yaml")
			save("elsewhere/notes.txt")
			g.Expect(os.Symlink("../elsewhere", "top/link")).To(Succeed())
			g.Expect(os.Symlink("../top", "elsewhere/back")).To(Succeed())
			before := Revision([]string{test.watched})

			save(test.saved)

			hasChanged := Revision([]string{test.watched}) != before
			g.Expect(hasChanged).To(Equal(test.counts))
		})
	}
}

func TestASaveChangesTheRevisionByItsTimeOrItsSize(t *testing.T) {
	g := NewWithT(t)
	path := filepath.Join(t.TempDir(), "class.yaml")
	revisionAfterSave := func(text string, second int64) string {
		g.Expect(os.WriteFile(path, []byte(text), 0o600)).To(Succeed())
		g.Expect(os.Chtimes(path, time.Time{}, time.Unix(second, 0))).To(Succeed())
		return Revision([]string{path})
	}

	first := revisionAfterSave("a: 1", 1)
	g.Expect(revisionAfterSave("a: 1", 1)).To(Equal(first))
	g.Expect(revisionAfterSave("a: 2", 2)).NotTo(Equal(first))
	g.Expect(revisionAfterSave("a: 10", 1)).NotTo(Equal(first))
}
