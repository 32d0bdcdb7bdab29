package browser

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// patchedLines selects the values that patches wrote.
const patchedLines = ".patched .lines"

// copied presses a copy button, and returns the text that it gives.
func (v *visit) copied(which string) string {
	v.t.Helper()
	v.press(`[data-copy="` + which + `"]`)
	v.Eventually(v.text("#copied")).ShouldNot(BeEmpty())
	text, _ := v.text("#copy")().(string)
	return text
}

func TestAChangedVariableShowsWithItsPatch(t *testing.T) {
	inEachBrowser(t, func(v *visit) {
		v.serve(inputFlags)
		v.press(box("controlPlane"))
		v.fill("auditLog.keepDays", "91")
		v.Eventually(v.text(".patched summary")).Should(MatchRegexp(`value: "91"\s+auditRetention`))

		v.press(`[data-object="controlPlane"] .patched:last-of-type summary`)
		v.Expect(v.text(".patched[open] dl")()).To(And(ContainSubstring("auditLog.keepDays = 91"), ContainSubstring("class.yaml:226")))
		v.press(".patched[open] dd button:last-of-type")
		v.Expect(v.text(opened)()).To(And(ContainSubstring("name: auditRetention"), ContainSubstring("{{ .auditLog.keepDays }}")))
		v.keys(keyEscape)

		v.resize(360, 740)
		v.Expect(v.evaluate(`document.documentElement.scrollWidth`)).To(BeNumerically("<=", 360), "the page fits a phone")
	})
}

func TestMarkupStaysTextOnTheLivePage(t *testing.T) {
	inEachBrowser(t, func(v *visit) {
		v.edit("class.yaml", "name: egressProxy", "name: '"+markup+"'")
		v.edit("cluster.yaml", "http://proxy.example.com:3128", "'</textarea>"+markup+"'")
		v.serve(inputFlags)
		v.Expect(v.text(field("httpProxy"))()).To(Equal("</textarea>" + markup))
		v.press(box("machineDeployment/apps/bootstrap"))
		v.paste("httpProxy", "typed</textarea>"+markup)
		v.Eventually(v.text(patchedLines)).Should(ContainSubstring("typed</textarea></script><img"))
		v.Expect(v.text(".by")()).To(Equal(markup))
		v.paste("gpuCount", markup)
		v.Eventually(v.text("#summary")).Should(HavePrefix("Refused"))
		v.expectNoMarkup()
	})
}

func TestASavedFileShowsAndKeepsWhatWasTyped(t *testing.T) {
	inEachBrowser(t, func(v *visit) {
		v.serve(inputFlags)
		v.press(box("machineDeployment/apps/bootstrap"))
		v.fill("httpProxy", "typed")
		v.edit("class.yaml", "export HTTP_PROXY", "[export HTTP_PROXY")
		v.Eventually(v.text("#result .remark")).Should(MatchRegexp(`class.yaml:\d+: not valid YAML`))
		v.press("#result .remark button")
		v.Expect(v.text(opened)()).To(ContainSubstring("[export HTTP_PROXY"))
		v.keys(keyEscape)

		v.edit("class.yaml", "[export HTTP_PROXY", "export ALL_PROXY")
		v.Eventually(v.text(patchedLines)).Should(ContainSubstring("export ALL_PROXY=typed"))
		v.Eventually(v.text(field("httpProxy"))).Should(Equal("typed"))

		v.edit("class.yaml", "- name: gpuCount", "- name: gpus")
		v.focus(field("gpus"))

		// A variable keeps its field for as long as the Cluster sets it.
		v.edit("class.yaml", "- name: httpProxy", "- name: proxy")
		v.edit("cluster.yaml", "- name: httpProxy", "- name: proxy")
		v.Eventually(v.text("#summary")).Should(HaveSuffix("Not applied, since the field is gone: httpProxy"))

		v.edit("class.yaml", "required: false", "required: perhaps")
		v.Eventually(v.text("#result")).Should(ContainSubstring("required"))
		v.focus(field("gpus"))
	})
}

func TestACopyHasTheNewestValueOrIsRefused(t *testing.T) {
	inEachBrowser(t, func(v *visit) {
		stop := v.serve(inputFlags)

		// The click comes in the same moment as the change, long before the page would render by itself.
		v.focus(field("auditLog.keepDays"))
		v.evaluate(`(document.execCommand("insertText", false, "91"), $("[data-copy=cluster]").click())`)
		v.Eventually(v.text("#copy")).Should(And(ContainSubstring("keepDays: 91"), Not(ContainSubstring("enabled")), Not(ContainSubstring("small"))))
		v.write("copy.yaml", v.copied("cluster"))
		v.Expect(v.classcheck(with(classFlags, "-f", "copy.yaml", "render")...).Output()).To(ContainSubstring(`value: "91"`))

		stop()
		v.fill("auditLog.keepDays", "92")
		v.Expect(v.copied("cluster")).To(BeEmpty())
		v.Expect(v.text("#copied")()).To(Equal("Not copied. The server does not answer."))
	})
}

func TestCopiedTestsPassUntilTheClassChanges(t *testing.T) {
	inEachBrowser(t, func(v *visit) {
		v.serve(with(inputFlags, "--var", "auditLog={keepDays: 91}"))
		tests := v.copied("test")
		for _, end := range []string{"a", "b"} {
			v.paste("httpProxy", strings.Repeat("long", 40)+end)
			tests += v.copied("test")
		}
		v.writeSuite("class.yaml, cluster.yaml", tests)
		v.Expect(v.classcheck("test").Run()).To(Succeed(), tests)

		v.serve(classFlags)
		v.choose(field("machineSize"), "large")
		v.fill("auditLog.keepDays", "92")
		v.writeSuite("class.yaml", v.copied("test"))
		v.Expect(v.classcheck("test").Run()).To(Succeed())
		v.edit("class.yaml", "{{ .auditLog.keepDays }}", "30")
		v.Expect(v.classcheck("test").Run()).To(MatchError("exit status 1"))
	})
}

func TestTheReaderKeepsTheirPlace(t *testing.T) {
	inEachBrowser(t, func(v *visit) {
		v.write("cluster.yaml", v.read("cluster.yaml")+"---\n"+strings.Replace(v.read("cluster.yaml"), "name: demo", "name: second", 1))
		v.resize(1400, 400)
		v.serve(inputFlags)
		v.press(box("controlPlane"))

		v.fill("auditLog.keepDays", "91"+keyLeft)
		v.evaluate(`(scrollTo(0, 150), $("form").scrollTop += 20, $("[data-object=controlPlane] .yaml").scrollTop = 70)`)
		place := func() any {
			return v.evaluate(`({
				value: $(%s).value, caret: $(%[1]s).selectionStart, isUnfolded: $(%[1]s).checkVisibility(), focus: document.activeElement.dataset.key,
				page: scrollY, form: $("form").scrollTop, yaml: $("[data-object=controlPlane] .yaml").scrollTop,
			})`, field("auditLog.keepDays"))
		}
		before := place()
		v.Expect(before).To(And(HaveKeyWithValue("caret", 1.0), HaveKeyWithValue("page", 150.0), HaveKeyWithValue("yaml", 70.0)))

		v.Eventually(v.text(patchedLines)).Should(ContainSubstring(`"91"`))
		v.Expect(place()).To(Equal(before), "after a render")

		v.evaluate(`(list => { list.value = "default/second"; list.dispatchEvent(new Event("input", {bubbles: true})) })($("#cluster"))`)
		v.Eventually(v.text(".cluster > summary")).Should(Equal("Cluster default/second"))
		v.Expect(v.text(patchedLines)()).To(ContainSubstring(`"91"`))
		v.Expect(place()).To(Equal(before), "after another Cluster was chosen")

		v.reload()
		v.Eventually(v.text(patchedLines)).Should(ContainSubstring(`"91"`))
		v.Expect(v.text(".cluster > summary")()).To(Equal("Cluster default/second"))
		v.Eventually(place).Should(Equal(before), "after a reload")

		v.press("[type=reset]")
		v.Eventually(v.text(patchedLines)).Should(ContainSubstring(`"30"`))
		v.Eventually(v.text(field("auditLog.keepDays"))).Should(BeEmpty())
	})
}

func TestATemplateThatNeverEndsIsAnErrorOnThePage(t *testing.T) {
	inEachBrowser(t, func(v *visit) {
		// A dict that contains itself overflows the stack, which kills the process that prints it.
		v.edit("class.yaml", "{{ .httpProxy }}", `{{ .httpProxy }}{{ if eq .httpProxy "loop" }}{{ $d := dict }}{{ set $d "self" $d }}{{ end }}`)
		v.serve(inputFlags)
		v.press(box("machineDeployment/apps/bootstrap"))

		v.paste("httpProxy", "loop")
		v.Eventually(v.text("#summary")).Should(And(ContainSubstring(`patch "egressProxy"`), ContainSubstring("the stack overflowed")))
		v.paste("httpProxy", "fine")
		v.Eventually(v.text(patchedLines)).Should(ContainSubstring("HTTP_PROXY=fine"))
	})
}
