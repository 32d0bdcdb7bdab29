package browser

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/gomega"

	"github.com/classcheck/classcheck/internal/model"
)

// The methods in this file do in a visit's tab what a reader would do.

// The codes by which WebDriver names some keys.
const (
	keyBackspace = "\uE003"
	keyEnter     = "\uE007"
	keyEscape    = "\uE00C"
	keyLeft      = "\uE012"
	keyRight     = "\uE014"
	keyDown      = "\uE015"
)

// notePolicyViolations makes a page log an error when it breaks its Content Security Policy, so that the test hears of it.
const notePolicyViolations = `() => addEventListener("securitypolicyviolation", (event) => console.error("policy: " + event.violatedDirective))`

// openTab gives the visit a tab. The test fails at its end if a page in it has thrown an exception.
func (v *visit) openTab(scheme string) {
	var err error
	v.browser, err = browserFor(v.browserName, scheme)
	v.Expect(err).NotTo(HaveOccurred(), "these tests need chromedriver with its browser, and firefox-esr or firefox, on PATH")

	var created struct{ Context string }
	v.Expect(v.browser.call("browsingContext.create", object{"type": "tab"}, &created)).To(Succeed())
	v.tab = created.Context
	v.Expect(v.browser.call("script.addPreloadScript", object{"functionDeclaration": notePolicyViolations, "contexts": []string{v.tab}}, nil)).To(Succeed())
	v.resize(1400, 900)

	b, tab := v.browser, v.tab
	v.t.Cleanup(func() {
		v.Expect(b.call("browsingContext.close", object{"context": tab}, nil)).To(Succeed())
		for _, text := range b.pageErrors {
			v.t.Error(text)
		}
		b.pageErrors = nil
	})
}

// do sends a command for the visit's tab.
func (v *visit) do(method string, params object, result any) {
	v.t.Helper()
	params["context"] = v.tab
	v.Expect(v.browser.call(method, params, result)).To(Succeed())
}

func (v *visit) open(url string) {
	v.t.Helper()
	v.do("browsingContext.navigate", object{"url": url, "wait": "complete"}, nil)
}

func (v *visit) reload() {
	v.t.Helper()
	v.do("browsingContext.reload", object{"wait": "complete"}, nil)
}

func (v *visit) resize(width, height int) {
	v.t.Helper()
	v.do("browsingContext.setViewport", object{"viewport": object{"width": width, "height": height}}, nil)
}

// evaluate returns the value of a JavaScript expression on the page, as decoded JSON. In it, $ and $$ select one element and all.
func (v *visit) evaluate(format string, arguments ...any) (value any) {
	v.t.Helper()
	for i, argument := range arguments {
		arguments[i] = model.JSON(argument)
	}
	expression := `(async ($, $$) => JSON.stringify(await (` + fmt.Sprintf(format, arguments...) + `) ?? null))(
		(selector) => document.querySelector(selector), (selector) => [...document.querySelectorAll(selector)])`

	var answer struct {
		Result           struct{ Value string }
		ExceptionDetails struct{ Text string }
	}
	params := object{"expression": expression, "target": object{"context": v.tab}, "awaitPromise": true}
	v.Expect(v.browser.call("script.evaluate", params, &answer)).To(Succeed())
	v.Expect(answer.ExceptionDetails.Text).To(BeEmpty(), expression)
	v.Expect(json.Unmarshal([]byte(answer.Result.Value), &value)).To(Succeed())
	return value
}

// text returns a function that reads the visible elements of a selector, for Eventually.
func (v *visit) text(selector string) func() any {
	return func() any {
		return v.evaluate(`$$(%s).filter(element => element.checkVisibility()).map(element => element.value || element.innerText).join("\n")`, selector)
	}
}

// isInView reports whether the start of an element is on the screen, with nothing in front of it.
func (v *visit) isInView(selector string) any {
	v.t.Helper()
	return v.evaluate(`((element, box = element.getBoundingClientRect()) =>
		element.contains(document.elementFromPoint(box.left + 15, box.top + 8)))($(%s))`, selector)
}

// keys presses keys, one after the other.
func (v *visit) keys(text string) {
	v.t.Helper()
	var actions []object
	for _, key := range text {
		actions = append(actions, object{"type": "keyDown", "value": string(key)}, object{"type": "keyUp", "value": string(key)})
	}
	v.do("input.performActions", object{"actions": []object{{"type": "key", "id": "keyboard", "actions": actions}}}, nil)
}

// focus waits for an element, unfolds what it is in, and gives it the focus.
func (v *visit) focus(selector string) {
	v.t.Helper()
	v.Eventually(func() any { return v.evaluate(`$(%s) !== null`, selector) }).Should(BeTrue(), selector)
	v.evaluate(`(element => {
		const start = element.matches("summary") ? element.parentElement : element;
		for (let outer = start.parentElement; outer; outer = outer.parentElement) if (outer.matches("details")) outer.open = true;
		element.focus();
	})($(%s))`, selector)
}

// press focuses a button and presses Enter, as someone without a mouse would.
func (v *visit) press(selector string) {
	v.t.Helper()
	v.focus(selector)
	v.keys(keyEnter)
}

// point scrolls to an element, and presses it with a "mouse" or by "touch".
func (v *visit) point(device, selector string) {
	v.t.Helper()
	middle, _ := v.evaluate(`(element => {
		element.scrollIntoView({block: "center", inline: "end"});
		const box = element.getClientRects()[0];
		return [Math.round(box.left + box.width / 2), Math.round(box.top + box.height / 2)];
	})($(%s))`, selector).([]any)

	actions := []object{{"type": "pointerMove", "x": middle[0], "y": middle[1]}, {"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}}
	source := object{"type": "pointer", "id": device, "parameters": object{"pointerType": device}, "actions": actions}
	v.do("input.performActions", object{"actions": []object{source}}, nil)
}

// withText returns a selector for the first element of another selector whose text has some words.
func (v *visit) withText(selector, words string) string {
	v.t.Helper()
	mark := strings.ReplaceAll(selector+words, `"`, "")
	v.Eventually(func() any {
		return v.evaluate(`(element => { if (element) element.dataset.found = %s; return !!element })($$(%s).find(element => element.textContent.includes(%s)))`,
			mark, selector, words)
	}).Should(BeTrue(), "%s with %q", selector, words)
	return `[data-found="` + mark + `"]`
}

// fill types over a field's text.
func (v *visit) fill(key, text string) {
	v.t.Helper()
	v.focus(field(key))
	v.evaluate(`$(%s).select()`, field(key))
	v.keys(cmp.Or(text, keyBackspace))
}

// paste puts a text into a field all at once, over what it has.
func (v *visit) paste(key, text string) {
	v.t.Helper()
	v.focus(field(key))
	v.evaluate(`($(%s).select(), document.execCommand("insertText", false, %s))`, field(key), text)
}

// choose picks a value from a list.
func (v *visit) choose(selector, value string) {
	v.t.Helper()
	v.focus(selector)
	v.evaluate(`(list => { list.value = %s; list.dispatchEvent(new Event("input", {bubbles: true})) })($(%s))`, value, selector)
}

// screenshot saves a picture of what is on the screen, if SCREENSHOTS names a folder.
func (v *visit) screenshot(name string) {
	folder := os.Getenv("SCREENSHOTS")
	if folder == "" {
		return
	}

	var picture struct{ Data []byte }
	v.do("browsingContext.captureScreenshot", object{}, &picture)
	v.Expect(os.WriteFile(filepath.Join(folder, name+"-"+v.browserName+".png"), picture.Data, 0o600)).To(Succeed())
}

// field returns the selector of a control in the form.
func field(key string) string { return `[data-key="` + key + `"]` }

// button returns the selector of the button that does something to a field or a group.
func button(key, action string) string {
	return `[data-of="` + key + `"][data-action="` + action + `"]`
}

// fault returns the selector of the messages at a field or a group.
func fault(key string) string { return `[data-fault="` + key + `"]` }

// box returns the selector of the box that stands for the object with this role.
func box(role string) string { return `.box[data-role="` + role + `"]` }
