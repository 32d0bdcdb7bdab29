package browser

import (
	"bufio"
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

// A visit is a browser tab, and a folder with a copy of the class acme in which commands run.
type visit struct {
	*WithT
	t      *testing.T
	folder string

	browserName string
	browser     *browser
	tab         string
}

// inEachBrowser runs a test once in each browser, with a new tab and a new copy of the class.
func inEachBrowser(t *testing.T, test func(v *visit)) {
	for _, name := range browserNames() {
		t.Run(name, func(t *testing.T) {
			v := &visit{WithT: NewWithT(t), t: t, folder: t.TempDir(), browserName: name}
			v.SetDefaultEventuallyTimeout(timeout)
			v.SetDefaultEventuallyPollingInterval(50 * time.Millisecond)
			v.Expect(os.CopyFS(v.folder, os.DirFS("../../cmd/classcheck/testdata/acme"))).To(Succeed())
			v.openTab("light")
			test(v)
		})
	}
}

// classcheck returns a command that runs in the visit's folder. The end of the test interrupts it.
func (v *visit) classcheck(arguments ...string) *exec.Cmd {
	binary, err := filepath.Abs(cmp.Or(os.Getenv("CLASSCHECK"), "../../bin/classcheck"))
	v.Expect(err).NotTo(HaveOccurred())
	command := exec.CommandContext(v.t.Context(), binary, arguments...) //nolint:gosec // It is the program under test.
	command.Dir = v.folder
	command.Stderr = v.t.Output()
	command.Cancel = func() error { return command.Process.Signal(os.Interrupt) }
	return command
}

// classFlags name the class acme, and inputFlags its Cluster too.
var (
	classFlags = []string{"-f", "class.yaml", "--crds", "crds"}
	inputFlags = append([]string{"-f", "cluster.yaml"}, classFlags...)
)

// with returns some arguments followed by more.
func with(arguments []string, more ...string) []string { return slices.Concat(arguments, more) }

// serve opens the live page, and waits for its first render. The function that it returns stops the server before the test ends.
func (v *visit) serve(flags []string) (stop func()) {
	command := v.classcheck(with([]string{"serve", "--listen", "127.0.0.1:0"}, flags...)...)
	output, err := command.StdoutPipe()
	v.Expect(err).NotTo(HaveOccurred())
	v.Expect(command.Start()).To(Succeed())
	stop = func() {
		if command.ProcessState != nil {
			return
		}
		_ = command.Process.Signal(os.Interrupt)
		_ = command.Wait() // The exit code tells how it went.
		v.Expect(command.ProcessState.ExitCode()).To(BeZero())
	}
	v.t.Cleanup(stop)

	address, err := bufio.NewReader(output).ReadString('\n')
	v.Expect(err).NotTo(HaveOccurred())
	v.open(strings.TrimSpace(address))
	v.Eventually(v.text("#summary")).Should(MatchRegexp("^(Accepted|Refused)"))
	return stop
}

// report opens what a command writes with -o html.
func (v *visit) report(command string, arguments ...string) {
	html, err := v.classcheck(with([]string{command, "-o", "html"}, arguments...)...).Output()
	v.Expect(html).NotTo(BeEmpty(), "%v", err)
	v.write("report.html", string(html))
	v.open("file://" + filepath.Join(v.folder, "report.html"))
}

// read returns the text of a file in the visit's folder.
func (v *visit) read(file string) string {
	text, err := os.ReadFile(filepath.Join(v.folder, file))
	v.Expect(err).NotTo(HaveOccurred())
	return string(text)
}

// write creates or replaces a file in the visit's folder.
func (v *visit) write(file, text string) {
	v.Expect(os.WriteFile(filepath.Join(v.folder, file), []byte(text), 0o600)).To(Succeed())
}

// edit replaces the first occurrence of old in a file, and fails if there is none.
func (v *visit) edit(file, old, replacement string) {
	text := v.read(file)
	v.Expect(text).To(ContainSubstring(old))
	v.write(file, strings.Replace(text, old, replacement, 1))
}

// writeSuite writes acme.test.yaml, with some tests that read some files.
func (v *visit) writeSuite(files, tests string) {
	v.write("acme.test.yaml", "apiVersion: classcheck.dev/v1alpha1\nkind: Suite\nfiles: ["+files+"]\ncrds: [crds]\ntests:\n"+tests)
}

// addToClass gives the class further variables and patches. Both are the items of a list, in YAML.
func (v *visit) addToClass(variables, patches string) {
	v.edit("class.yaml", "  patches:\n", variables+"  patches:\n"+patches)
}

// onInfrastructure is the start of a patch's definitions, up to its operations, for the class's AcmeCluster.
const onInfrastructure = `    definitions:
    - selector: {apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1, kind: AcmeClusterTemplate, matchResources: {infrastructureCluster: true}}
      jsonPatches:
`

// markup would add an image to a page and run a script, if the page failed to escape it.
const markup = `</script><img src=x onerror="window.ran = true">`

// expectNoMarkup checks that markup has added no element to the page, and has not run.
func (v *visit) expectNoMarkup() {
	v.t.Helper()
	v.Expect(v.evaluate(`document.images.length`)).To(Equal(0.0))
	v.Expect(v.evaluate(`document.scripts.length`)).To(Equal(1.0), "the page has one script of its own")
	v.Expect(v.evaluate(`"ran" in window`)).To(BeFalse())
}
