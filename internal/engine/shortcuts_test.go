package engine

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/classcheck/classcheck/internal/engine/driver/drivertest"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/test/builder"
)

// A shortcutCase creates the first Cluster of an input, and makes changes to it one after the other.
type shortcutCase struct {
	name    string
	input   *input.Input
	changes []input.Change
	// shows is a text that its transcript must have, so that two runs cannot agree by failing alike.
	shows string
}

func shortcutCases(t *testing.T) []shortcutCase {
	t.Helper()
	edit := func(edit input.Edit) input.Change { return input.Change{Edits: []input.Edit{edit}} }
	size := func(to string) input.Change { return edit(input.Variable{Name: "size", Value: to}.By("test")) }
	workerPatch := func(field string, to any) builder.PatchBuilder {
		return builder.Patch("more").On(builder.WorkerMachines("general")).Add("/spec/template/spec/"+field, to)
	}

	plain := drivertest.Load(t, drivertest.Class(), drivertest.Cluster())
	large := drivertest.Load(t, drivertest.Class(), drivertest.Cluster().Variable("size", "large"))
	patched := drivertest.Load(t, drivertest.Class().Patch(workerPatch("number", 7)), drivertest.Cluster())
	broken := drivertest.Load(t, drivertest.Class().Patch(workerPatch("number", "seven")), drivertest.Cluster())
	worker := model.MachineDeployment("md")
	scale := []input.Change{edit(input.Replicas("test", worker, 3)), edit(input.Replicas("test", worker, 1))}

	return []shortcutCase{
		{"create", plain, nil, `"text":"small"`},
		{"create again", plain, nil, `"text":"small"`},
		{"scale there and back", plain, scale, `"replicas":3`},
		{"scale again", plain, scale, `"replicas":3`},
		{"variable there and back", plain, []input.Change{size("large"), size("small")}, `"text":"large"`},
		{"refused, then nothing", plain, []input.Change{size("huge"), {}}, "huge"},
		{"upgrade", plain, []input.Change{edit(input.Version("test", drivertest.NextVersion))}, "stage 1"},
		{"workers come and go", plain, []input.Change{
			edit(input.AddWorker("test", model.MachineDeployment("extra"), "general", new(2))),
			edit(input.RemoveWorker("test", worker)),
		}, "one-extra-"},
		{"class there and back", plain, []input.Change{{Classes: patched}, {Classes: plain}}, `"number":7`},
		{"class that breaks the Cluster", plain, []input.Change{{Classes: broken}, {Classes: plain}}, `patch "more"`},
		{"manifest from the other side", large, []input.Change{{Manifest: plain.Clusters[0]}}, `"text":"small"`},
		{"create after all that", plain, nil, `"text":"small"`},
	}
}

// transcript runs a case, and prints all that a user could see of each step.
func (c shortcutCase) transcript(t *testing.T, e *Engine) string {
	t.Helper()
	run, lease := e.Open(t.Context(), c.input.Classes[0], c.input.Clusters)
	NewWithT(t).Expect(Runs{run}.Err()).NotTo(HaveOccurred(), c.name)
	defer lease.Close()

	var out strings.Builder
	step := run.Clusters[0]
	printStep(&out, run.Install)
	printStep(&out, step)

	topology := step.Topology
	for _, change := range c.changes {
		step = lease.Update(t.Context(), step.Cluster, topology, change)
		printStep(&out, step)
		if step.Err == nil {
			topology = step.Topology
		}
	}
	return out.String()
}

func printStep(out *strings.Builder, step Step) {
	fmt.Fprintf(out, "error: %v\nnotices: %v\n", step.Err, step.Notices)
	if step.Err != nil || step.Topology == nil {
		return
	}

	printTopology(out, step.Topology)
	if step.Topology.Update != nil {
		for i, stage := range step.Topology.Update.Stages {
			fmt.Fprintln(out, "stage", i)
			printTopology(out, stage)
		}
	}
}

// timestamp matches a time in a condition.
var timestamp = regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:]+Z`)

func printTopology(out *strings.Builder, topology *model.Topology) {
	for i, object := range topology.Printable() {
		// The generation shows a write that changed the spec and was then changed back.
		fmt.Fprintln(out, object.Role, topology.Objects[i].GetGeneration(), model.JSON(object.Object))
	}
	status := topology.StableNames.Replace(model.JSON(topology.Cluster().Object["status"]))
	fmt.Fprintln(out, "status:", timestamp.ReplaceAllString(status, "TIME"))
	if topology.Update != nil {
		fmt.Fprintln(out, "rollouts:", topology.Update.Rollouts)
	}
}

func TestShortcutsChangeNoResult(t *testing.T) {
	g := NewWithT(t)
	fastEngine, fastSpy := newSpiedEngine(t, Options{})
	slowEngine, slowSpy := newSpiedEngine(t, Options{NoShortcuts: true})

	fast := map[string]drivertest.Activity{}
	slow := map[string]drivertest.Activity{}
	for i, c := range shortcutCases(t) {
		want := c.transcript(t, slowEngine)
		g.Expect(want).To(ContainSubstring(c.shows), c.name)
		g.Expect(c.transcript(t, fastEngine)).To(Equal(want), c.name)

		fast[c.name] = fastSpy.Take()
		slow[c.name] = slowSpy.Take()
		g.Expect(slow[c.name].Starts).To(Equal(1), "%s: without shortcuts, a case has a new server", c.name)
		g.Expect(slow[c.name].Rewinds+slow[c.name].Wipes).To(BeZero(), c.name)
		if i > 0 {
			g.Expect(fast[c.name].Starts).To(BeZero(), "%s: with shortcuts, a case has a used server", c.name)
		}
	}

	// The server was reused in both ways: with the class still on it, and wiped.
	g.Expect(fast["create again"].Rewinds).To(Equal(1))
	g.Expect(fast["create after all that"].Wipes).To(Equal(1))

	// The first case has nothing to remember, so it shows the second dry runs that are left out.
	g.Expect(fast["create"].DryRuns()).NotTo(BeEmpty())
	g.Expect(len(fast["create"].DryRuns())).To(BeNumerically("<", len(slow["create"].DryRuns())))

	// It shows the writes of the Cluster's status that are left out too.
	isClusterStatus := HaveField("Path", HaveSuffix("/clusters/one/status"))
	var fastWrites, slowWrites []drivertest.Patch
	g.Expect(fast["create"].Patches).To(ContainElement(isClusterStatus, &fastWrites))
	g.Expect(slow["create"].Patches).To(ContainElement(isClusterStatus, &slowWrites))
	g.Expect(fastWrites).To(HaveLen(1))
	g.Expect(slowWrites).To(HaveLen(3))

	// A case that is repeated shows the remembered ones.
	g.Expect(fast["create again"].DryRuns()).To(BeEmpty())
	g.Expect(slow["create again"].DryRuns()).To(HaveLen(len(slow["create"].DryRuns())))
	g.Expect(len(fast["scale again"].DryRuns())).To(BeNumerically("<", len(fast["scale there and back"].DryRuns())))
}

func TestSeveralServersChangeNoResultOfAFleet(t *testing.T) {
	for name, c := range map[string]struct {
		class   builder.ClassBuilder
		servers int
	}{
		"names that differ":   {drivertest.Class(), 2},
		"names that coincide": {drivertest.Class().InfrastructureNaming("network"), 1},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			builders := []builder.Builder{c.class}
			for i, size := range []string{"small", "large", "huge", "small", "large", "small", "small", "large"} {
				builders = append(builders, builder.Cluster(fmt.Sprint("c", i), "demo").Version(drivertest.NextVersion).Variable("size", size))
			}
			fleet := drivertest.Load(t, builders...)

			transcript := func(e *Engine) string {
				var out strings.Builder
				for _, step := range e.Run(t.Context(), fleet.Clusters).Steps() {
					printStep(&out, step)
				}
				return out.String()
			}
			fastEngine, fastSpy := newSpiedEngine(t, Options{Parallel: 2})
			slowEngine, slowSpy := newSpiedEngine(t, Options{Parallel: 2, NoShortcuts: true})

			want := transcript(slowEngine)
			g.Expect(want).To(And(ContainSubstring("huge"), ContainSubstring("c7")))
			g.Expect(transcript(fastEngine)).To(Equal(want))
			g.Expect(fastSpy.Take().Starts).To(Equal(c.servers))
			g.Expect(slowSpy.Take().Starts).To(Equal(1))
		})
	}
}
