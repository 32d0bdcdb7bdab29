package browser

import (
	"testing"

	. "github.com/onsi/gomega"
)

// expectAccepted waits until the Cluster is accepted, with no message at any field.
func (v *visit) expectAccepted() {
	v.t.Helper()
	v.Eventually(v.text("#summary")).Should(HavePrefix("Accepted"))
	v.Expect(v.text(".fault:not(:empty)")()).To(BeEmpty())
}

func TestARejectionShowsAtItsField(t *testing.T) {
	inEachBrowser(t, func(v *visit) {
		v.serve(inputFlags)
		for _, c := range []struct{ key, wrong, says, right string }{
			{"gpuCount", "0", "greater than or equal to 1", "3"},
			{"auditLog.keepDays", "soon", "integer", "7"},
			{"adminCIDRs", "[a", "not YAML", "[192.0.2.0/25]"},
			{"machineDeployment/training overrides gpuCount", "0", "greater than or equal to 1", "4"},
			{"topology version", "1.35", "version", "v1.35.0"},
			{"controlPlane replicas", "2", "even number", "3"},
		} {
			v.paste(c.key, c.wrong)
			v.Eventually(v.text(field(c.key) + " + .fault")).Should(ContainSubstring(c.says))
			v.Expect(v.evaluate(`$$("[aria-invalid=true]").map(field => field.dataset.key)`)).To(ConsistOf(c.key))

			v.paste(c.key, c.right)
			v.expectAccepted()
		}
	})
}

func TestTheFormEditsOverridesReplicasAndTheVersion(t *testing.T) {
	inEachBrowser(t, func(v *visit) {
		v.serve(inputFlags)
		v.press(box("machineDeployment/apps/infrastructure"))
		v.choose(button("machineDeployment/apps overrides", "add"), "machineSize")
		v.choose(field("machineDeployment/apps overrides machineSize"), "large")
		v.fill("topology version", "v1.35.2")
		v.Eventually(v.text(patchedLines)).Should(And(ContainSubstring("size: large"), ContainSubstring("linux-v1.35.2")))

		v.press(button("machineDeployment/training overrides gpuCount", "remove"))
		v.fill("machineDeployment/training replicas", "")
		v.fill("machineDeployment/apps replicas", "7")
		v.press(box("machineDeployment/apps"))
		v.Eventually(v.text(".yaml")).Should(ContainSubstring("replicas: 7"))
		v.screenshot("overrides")

		test := v.copied("test")
		v.Expect(test).To(And(ContainSubstring("gpuCount: null"), ContainSubstring("machineDeployment/training: null"), ContainSubstring("equals: 7")))
		v.writeSuite("class.yaml, cluster.yaml", test)
		v.Expect(v.classcheck("test").Run()).To(Succeed(), test)
	})
}

func TestTheDefaultsOfAnUnsetObjectAreNotInForce(t *testing.T) {
	inEachBrowser(t, func(v *visit) {
		v.edit("class.yaml", "        default: {}\n", "")
		v.serve(inputFlags)
		v.press(box("controlPlane"))
		v.focus(field("auditLog.enabled"))
		v.Expect(v.text(`[data-group="auditLog"]`)()).To(ContainSubstring("The default, true, is not in force while auditLog is unset."))
		v.Expect(v.text(patchedLines)()).NotTo(ContainSubstring("audit-log-maxage"))

		v.press(button("auditLog", "empty"))
		v.Eventually(v.text(patchedLines)).Should(ContainSubstring("audit-log-maxage"))
		v.Eventually(v.text(`[data-group="auditLog"]`)).ShouldNot(ContainSubstring("not in force"))
		v.Expect(v.copied("cluster")).To(ContainSubstring("value: {}"))
	})
}

func TestAListOfObjectsHasFieldsWithTheirOwnRefusals(t *testing.T) {
	inEachBrowser(t, func(v *visit) {
		v.addToClass(`  - name: zones
    required: false
    schema:
      openAPIV3Schema:
        type: array
        items: {type: object, required: [name], properties: {name: {type: string}, weight: {type: integer, minimum: 1}}}
`, `  - name: secondZone
    enabledIf: '{{ if (index .zones 1).weight }}true{{ end }}'
`+onInfrastructure+`      - {op: add, path: /spec/template/spec/region, value: north}
`)
		v.serve(inputFlags)
		v.Eventually(v.text(fault("zones"))).Should(ContainSubstring(`patch "secondZone": enabledIf`))

		v.press(button("zones", "add"))
		v.Eventually(v.text(fault("zones[0].name"))).Should(ContainSubstring("Required"))
		v.Expect(v.text(`[data-group="zones[0]"] label`)()).To(Equal("name required\nweight"))
		v.fill("zones[0].name", "first")
		v.press(button("zones", "add"))
		v.fill("zones[1].name", "second")
		v.fill("zones[1].weight", "0")
		v.Eventually(v.text(fault("zones[1].weight"))).Should(ContainSubstring("greater than or equal to 1"))
		v.screenshot("list")
		v.fill("zones[1].weight", "5")
		v.expectAccepted()

		v.press(button("zones[0]", "remove"))
		v.Eventually(v.text(`[data-key^="zones"]`)).Should(Equal("second\n5"))
		v.press(button("zones", "yaml"))
		v.Eventually(v.text(field("zones"))).Should(Equal("- name: second\n  weight: 5"))
		v.Expect(v.evaluate(`document.activeElement.dataset.key`)).To(Equal("zones"))
	})
}

func TestAFieldGetsTheValueThatWasMeant(t *testing.T) {
	inEachBrowser(t, func(v *visit) {
		v.addToClass(`  - {name: motto, required: false, schema: {openAPIV3Schema: {type: string, example: "ever onward"}}}
  - {name: banner, required: false, schema: {openAPIV3Schema: {type: string}}}
`, "")
		v.serve(inputFlags)

		placeholder, _ := v.evaluate(`$(%s).placeholder`, field("motto")).(string)
		v.fill("motto", placeholder+keyEnter)
		v.paste("banner", "one\ntwo")
		v.Expect(v.copied("cluster")).To(MatchRegexp(`value: \|-\s+one\n\s+two\n(?s:.*)value: ever onward\n`))
	})
}
