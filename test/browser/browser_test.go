// Package browser tries the pages of bin/classcheck in Chromium. `make test-browser` runs it.
package browser

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	. "github.com/onsi/gomega"

	"github.com/classcheck/classcheck/internal/model"
)

const patience = time.Minute

// A visit is a browser and a folder with a copy of the class acme. It fails on an exception or a breach of the page's policy.
type visit struct {
	*WithT
	t      *testing.T
	tab    context.Context
	folder string
}

func newVisit(t *testing.T) *visit {
	v := &visit{WithT: NewWithT(t), t: t, folder: t.TempDir()}
	v.SetDefaultEventuallyTimeout(patience)
	v.SetDefaultEventuallyPollingInterval(50 * time.Millisecond)
	v.Expect(os.CopyFS(v.folder, os.DirFS("../../cmd/classcheck/testdata/acme"))).To(Succeed())

	// chromedp turns the sandbox off for root only. The rule leaves the browser no host but ours.
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.WindowSize(1400, 900), chromedp.WSURLReadTimeout(patience),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	allocator, quit := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(quit)
	tab, closeTab := chromedp.NewContext(allocator)
	t.Cleanup(closeTab)
	v.tab = tab
	v.Expect(chromedp.Run(tab)).To(Succeed(), "these tests need chromium or google-chrome on PATH")

	var complaints sync.Map
	chromedp.ListenTarget(tab, func(event any) {
		if thrown, is := event.(*runtime.EventExceptionThrown); is {
			complaints.Store(thrown.ExceptionDetails.Error(), true)
		} else if added, is := event.(*log.EventEntryAdded); is && added.Entry.Source == log.SourceSecurity {
			complaints.Store(added.Entry.Text, true)
		}
	})
	t.Cleanup(func() {
		for complaint := range complaints.Range {
			t.Error(complaint)
		}
	})
	return v
}

func (v *visit) classcheck(arguments ...string) *exec.Cmd {
	binary, err := filepath.Abs("../../bin/classcheck")
	v.Expect(err).NotTo(HaveOccurred())
	command := exec.CommandContext(v.t.Context(), binary, arguments...)
	command.Dir, command.Stderr = v.folder, v.t.Output()
	command.Cancel = func() error { return command.Process.Signal(os.Interrupt) }
	return command
}

var inputFlags = []string{"-f", "class.yaml", "-f", "cluster.yaml", "--crds", "crds"}

// serve opens the live page, and waits for its first render.
func (v *visit) serve() {
	command := v.classcheck(append([]string{"serve", "--listen", "127.0.0.1:0"}, inputFlags...)...)
	output, err := command.StdoutPipe()
	v.Expect(err).NotTo(HaveOccurred())
	v.Expect(command.Start()).To(Succeed())
	v.t.Cleanup(func() {
		_ = command.Wait() // It has been interrupted.
		v.Expect(command.ProcessState.ExitCode()).To(BeZero())
	})
	address, err := bufio.NewReader(output).ReadString('\n')
	v.Expect(err).NotTo(HaveOccurred())
	v.do(chromedp.Navigate(strings.TrimSpace(address)))
	v.Eventually(v.text("#summary")).Should(HavePrefix("Accepted"))
}

// report opens what a command writes with -o html.
func (v *visit) report(arguments ...string) {
	html, err := v.classcheck(append(arguments, "-o", "html")...).Output()
	v.Expect(html).NotTo(BeEmpty(), "%v", err)
	v.write("report.html", string(html))
	v.do(chromedp.Navigate("file://" + filepath.Join(v.folder, "report.html")))
}

func (v *visit) write(file, text string) {
	v.Expect(os.WriteFile(filepath.Join(v.folder, file), []byte(text), 0o600)).To(Succeed())
}

func (v *visit) edit(file, old, replacement string) {
	text, err := os.ReadFile(filepath.Join(v.folder, file))
	v.Expect(string(text), err).To(ContainSubstring(old))
	v.write(file, strings.Replace(string(text), old, replacement, 1))
}

func (v *visit) do(actions ...chromedp.Action) {
	v.t.Helper()
	ctx, cancel := context.WithTimeout(v.tab, patience)
	defer cancel()
	v.Expect(chromedp.Run(ctx, actions...)).To(Succeed())
}

func (v *visit) evaluate(expression string) (result any) {
	v.t.Helper()
	v.do(chromedp.Evaluate(expression, &result))
	return result
}

// text returns a function that reads the visible elements of a selector, for Eventually.
func (v *visit) text(selector string) func() any {
	return func() any {
		return v.evaluate(fmt.Sprintf(`[...document.querySelectorAll(%s)].filter(e => e.checkVisibility()).map(e => e.innerText || e.value).join("\n")`, model.JSON(selector)))
	}
}

// press works a button from the keyboard.
func (v *visit) press(selector string) {
	v.t.Helper()
	v.do(chromedp.Focus(selector, chromedp.ByQuery), chromedp.KeyEvent("\r"))
}

func field(key string) string { return `[data-key="` + key + `"]` }

func box(role string) string { return `.box[data-role="` + role + `"]` }

// fill types over a field's text.
func (v *visit) fill(key, text string) {
	v.t.Helper()
	v.evaluate(fmt.Sprintf(`{ const f = document.querySelector(%s); f.closest("details")?.setAttribute("open", ""); f.focus(); f.select(); true }`, model.JSON(field(key))))
	v.do(chromedp.KeyEvent(text))
}
