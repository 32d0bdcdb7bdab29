package browser

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// opened selects the explanation or the excerpt that is open. Of two, it selects both.
const opened = ":popover-open"

// cell returns the selector of the grid's cell in a patch's row and a role's column.
func (v *visit) cell(patch, role string) string {
	column := v.evaluate(`2 + $$(".grid thead [data-role]").findIndex(head => head.dataset.role === %s)`, role)
	return fmt.Sprintf("%s > :nth-child(%v)", v.withText(".grid tbody tr", patch), column)
}

// expectExcerpt follows the link that has some words, and expects it to open at a line with others.
func (v *visit) expectExcerpt(link, line string) {
	v.t.Helper()
	v.press(v.withText(".results button", link))
	v.Expect(v.text(opened + " .marked")()).To(ContainSubstring(line))
	v.keys(keyEscape)
}

// writeFleet writes fleet.yaml. The Cluster cN has N machines in the worker apps, and only the last has the worker extra.
func (v *visit) writeFleet(size int) {
	var clusters []string
	for n := 1; n <= size; n++ {
		workers := fmt.Sprintf("{class: general, name: apps, replicas: %d}", n)
		if n == size {
			workers += ", {class: general, name: extra}"
		}
		clusters = append(clusters, fmt.Sprintf(`apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: c%02d}
spec:
  topology:
    classRef: {name: acme}
    version: v1.34.1
    controlPlane: {replicas: 1}
    workers: {machineDeployments: [%s]}
    variables: [{name: region, value: south}]
`, n, workers))
	}
	v.write("fleet.yaml", strings.Join(clusters, "---\n"))
}

func TestMarkupStaysTextInEveryReport(t *testing.T) {
	inEachBrowser(t, func(v *visit) {
		v.edit("class.yaml", "name: egressProxy", "name: '"+markup+"'")
		v.edit("class.yaml", "{{ .httpProxy }}", "{{ .httpProxy }}{{ .undeclared }}")
		v.edit("cluster.yaml", "http://proxy.example.com:3128", "'"+markup+"'")
		v.writeSuite("class.yaml, cluster.yaml", "- {name: '"+markup+"', expect: [{object: cluster, path: kind, equals: other}]}")

		for _, c := range []struct {
			command       string
			arguments     []string
			results, says string
		}{
			{"explain", inputFlags, ".grid", markup},
			{"lint", inputFlags, ".results", "undeclared"},
			{"test", nil, ".results", "Failures\n" + markup},
			{"diff", with(inputFlags, "--base", "class.yaml", "--var", "httpProxy=new"+markup), ".results", "machineDeployment/apps rolls"},
		} {
			v.report(c.command, c.arguments...)
			v.Expect(v.text(c.results)()).To(ContainSubstring(c.says), c.command)
			v.press(box("machineDeployment/apps/bootstrap"))
			v.Expect(v.text(".patched .lines")()).To(ContainSubstring(markup))
			v.Expect(v.text(".by")()).To(Equal(markup))
			v.expectNoMarkup()
		}
	})
}

func TestTheGridSaysWhatEachPatchDidAndWhy(t *testing.T) {
	inEachBrowser(t, func(v *visit) {
		v.edit("class.yaml", "path: /spec/template/spec/gpus\n        valueFrom:\n          variable: gpuCount", "path: /spec/template/spec/size\n        value: small")
		v.report("explain", with(inputFlags, "--var", "httpProxy=")...)

		stateOf := func(patch, role string) any { return v.evaluate(`$(%s).className`, v.cell(patch, role)) }
		v.Expect(stateOf("sizing", "machineDeployment/apps/infrastructure")).To(Equal("applied"))
		v.Expect(stateOf("sizing", "machineDeployment/training/infrastructure")).To(Equal("overwritten"))
		v.Expect(stateOf("sizing", "infrastructure")).To(Equal("unselected"))
		v.Expect(stateOf("egressProxy", "machinePool/batch/bootstrap")).To(Equal("skipped"))

		v.point("mouse", v.cell("auditRetention", "machineDeployment/apps/bootstrap"))
		v.Expect(v.text(opened)()).To(And(
			ContainSubstring("The selector's kind is KubeadmControlPlaneTemplate, and this object's template is a KubeadmConfigTemplate"),
			ContainSubstring("controlPlane: true"),
		))
		v.screenshot("why")
		v.press(opened + " h3 button")
		v.Expect(v.text(opened + " .marked")()).To(ContainSubstring("selector:"))
		v.keys(keyEscape + keyEscape)

		v.point("touch", v.cell("egressProxy", "machinePool/batch/bootstrap"))
		v.Eventually(v.text(opened)).Should(And(ContainSubstring("{{ if .httpProxy }}"), ContainSubstring(`httpProxy = ""`), ContainSubstring("gives nothing")))
		v.keys(keyEscape)

		v.focus(v.cell("sizing", "machineDeployment/apps/infrastructure") + " button")
		v.keys(keyDown + keyEnter)
		v.Expect(v.text(opened)()).To(And(ContainSubstring("accelerators"), ContainSubstring(`This worker's class is "general"`)))
		v.Expect(v.evaluate(`$$(".grid tbody button").filter(button => button.tabIndex === 0).length`)).To(Equal(1.0), "the Tab key passes the grid in one step")
	})
}

func TestTheExcerptOfALongPatchReachesItsSelectorOrSaysThatItIsCut(t *testing.T) {
	inEachBrowser(t, func(v *visit) {
		patchOf := func(name string, lines int) string {
			return "  - name: " + name + "\n" + strings.Repeat("    # More.\n", lines) + onInfrastructure + "      - {op: add, path: /spec/template/spec/region, value: north}\n"
		}
		v.addToClass("", patchOf("lengthy", 100)+patchOf("endless", 500))
		v.report("explain", inputFlags...)

		v.press(v.withText(".grid tbody th button", "lengthy"))
		v.Expect(v.text(opened)()).To(ContainSubstring("selector:"))
		v.keys(keyEscape)
		v.press(v.withText(".grid tbody th button", "endless"))
		v.Expect(v.text(opened)()).To(HaveSuffix("104 lines not shown"))
	})
}

func TestAFailedTestOpensAtItsStepObjectAndLine(t *testing.T) {
	inEachBrowser(t, func(v *visit) {
		v.writeSuite("class.yaml, cluster.yaml", `- name: retention
  steps:
  - variables: {auditLog: {keepDays: 41}}
    expect:
    - {object: controlPlane, path: "spec.kubeadmConfigSpec.clusterConfiguration.apiServer.extraArgs[?(@.name=='audit-log-maxage')].value", equals: "40"}
    - {object: machineDeployment/training/infrastructure, path: spec.template.spec.gpus, equals: 9}
  - variables: {auditLog: {keepDays: 40}}
    rollouts: [controlPlane]
`)
		v.report("test")
		v.screenshot("test")
		v.Expect(v.text(".cluster > summary")()).To(HaveSuffix(`in the test "retention", step 1`))
		v.Expect(v.text(".failed .lines")()).To(ContainSubstring(`value: "41"`))
		v.Expect(v.text(".highlight")()).To(ContainSubstring(`want "40"`))

		v.press(".remark:last-of-type a")
		v.Expect(v.text(".failed .lines")()).To(ContainSubstring("gpus: 2"))
		v.Expect(v.isInView("[data-object]:not([hidden]) .failed")).To(BeTrue())

		v.expectExcerpt("acme.test.yaml:11", "equals: 9")
		v.expectExcerpt("class.yaml:", "op: add")
	})
}

func TestAFleetIsListedInFull(t *testing.T) {
	inEachBrowser(t, func(v *visit) {
		v.writeFleet(13)
		fleetFlags := with(classFlags, "-f", "fleet.yaml")

		v.report("explain", fleetFlags...)
		v.screenshot("fleet")
		v.Expect(v.text(".list tbody tr")()).To(MatchRegexp(`(?s)c01.*apps: 1\s+drawn below.*c12.*apps: 12\s+not drawn.*c13`))
		v.Expect(v.text(".not-drawn")()).To(HavePrefix("This page draws 10 of the 13 Clusters."))
		v.press(v.withText(".list a", "c07"))
		v.Expect(v.text(".cluster[open] > summary")()).To(ContainSubstring("c07"))

		v.report("explain", with(fleetFlags, "machineDeployment/extra/infrastructure")...)
		v.Expect(v.text(".cluster[open] > summary")()).To(Equal("Cluster default/c13"))
		v.Expect(v.text("[data-object] h3")()).To(HavePrefix("machineDeployment/extra/infrastructure"))

		v.write("old.yaml", v.read("class.yaml"))
		v.edit("class.yaml", "linux-{{ .builtin.machineDeployment", "bsd-{{ .builtin.machineDeployment")
		v.report("diff", with(fleetFlags, "--base", "old.yaml")...)
		v.screenshot("diff")
		v.Expect(v.text(".list tbody tr")()).To(MatchRegexp(`(?s)c01.*1 machine\s+drawn below.*c11.*11 machines\s+not drawn.*c12.*12 machines`))
		v.Expect(v.text(".not-drawn")()).To(HavePrefix("This page draws 2 of 13 Clusters"))
		v.expectExcerpt("class.yaml:201", "op: replace")
	})
}

func TestErrorsAreOpenAmongManyFindings(t *testing.T) {
	inEachBrowser(t, func(v *visit) {
		var unused string
		for i := range 7 {
			unused += fmt.Sprintf("  - {name: unused%d, required: false, schema: {openAPIV3Schema: {type: string}}}\n", i)
		}
		v.addToClass(unused, "")
		v.edit("class.yaml", "{{ .httpProxy }}", "{{ .undeclared }}")

		v.report("lint", inputFlags...)
		v.screenshot("lint")
		v.Expect(v.text(".remark")()).To(And(ContainSubstring("undeclared"), Not(ContainSubstring("unused3"))))
	})
}

func TestAPositionInAKustomizePatchOrABrokenFileOpensItsExcerpt(t *testing.T) {
	inEachBrowser(t, func(v *visit) {
		v.write("kustomization.yaml", "resources: [class.yaml, cluster.yaml]\npatches:\n- {path: west.yaml, target: {kind: Cluster}}\n")
		v.write("west.yaml", "- op: replace\n  path: /spec/topology/variables/0/value\n  value: west")
		v.report("lint", "-f", "kustomization.yaml", "--crds", "crds")
		v.expectExcerpt("west.yaml:3", "value: west")

		v.write("cluster.yaml", v.read("cluster.yaml")+"    - name: a: b")
		v.report("lint", inputFlags...)
		v.expectExcerpt("cluster.yaml:", "name: a: b")
	})
}

func TestEachTargetOfACheckLeadsToItsFindings(t *testing.T) {
	inEachBrowser(t, func(v *visit) {
		v.addToClass("  - {name: unused, required: false, schema: {openAPIV3Schema: {type: string}}}\n", "")
		v.writeSuite("class.yaml, cluster.yaml", "- {name: wrong, expect: [{object: cluster, path: kind, equals: other}]}")

		v.report("check")
		v.screenshot("check")
		v.Expect(v.text(".list tbody tr")()).To(MatchRegexp(`class.yaml\s+passed\s+class\s+1 warning\s+acme.test.yaml\s+failed\s+suite`))
		v.Expect(v.text(".remark")()).NotTo(ContainSubstring("unused"))

		v.press(v.withText(".list a", "class.yaml"))
		v.Expect(v.text(":target")()).To(ContainSubstring("unused"))
		v.expectExcerpt("acme.test.yaml:6", "equals: other")
	})
}

func TestBootDataShowsBesideTheObjects(t *testing.T) {
	inEachBrowser(t, func(v *visit) {
		v.report("explain", inputFlags...)
		v.press(box("machineDeployment/apps/bootData"))
		v.Expect(v.text(".yaml")()).To(And(ContainSubstring("#cloud-config"), ContainSubstring("export HTTP_PROXY="), ContainSubstring("kubeadm join")))
		v.press(box("controlPlane/init"))
		v.Expect(v.text(".yaml")()).To(And(ContainSubstring("audit-log-maxage"), ContainSubstring("kubeadm init")))
		v.screenshot("boot")
	})
}

func TestThePatchsNameIsInViewOnAPhone(t *testing.T) {
	inEachBrowser(t, func(v *visit) {
		v.resize(390, 740)
		v.report("explain", with(inputFlags, "--var", "httpProxy="+strings.Repeat("long", 40))...)
		v.point("touch", box("machineDeployment/apps/bootstrap"))

		const name = "[data-object]:not([hidden]) .by"
		v.Eventually(v.text(name)).Should(Equal("egressProxy"))
		v.evaluate(`scrollBy(0, $(%s).getBoundingClientRect().top - 300)`, name)
		v.Expect(v.evaluate(`$(%s).getBoundingClientRect().right`, name)).To(BeNumerically("<=", 390))
		v.Expect(v.isInView(name)).To(BeTrue())
		v.Expect(v.evaluate(`document.documentElement.scrollWidth`)).To(BeNumerically("<=", 390))
	})
}

func TestThePageFollowsTheColourScheme(t *testing.T) {
	inEachBrowser(t, func(v *visit) {
		v.report("explain", inputFlags...)
		v.Expect(v.evaluate(`getComputedStyle(document.body).backgroundColor`)).To(Equal("rgb(255, 255, 255)"))

		v.openTab("dark")
		v.open("file://" + v.folder + "/report.html")
		v.Expect(v.evaluate(`getComputedStyle(document.body).backgroundColor`)).To(Equal("rgb(20, 23, 28)"))
	})
}
