package html

import (
	"cmp"
	"slices"

	"github.com/classcheck/classcheck/internal/check/explain"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/redact"
)

// A cluster is one Cluster's topology, in the form that the template "cluster" shows.
type cluster struct {
	// ID is that of the element on the page.
	ID    string
	Title string
	// Highlights are the messages that are about no single object.
	Highlights []highlight
	// Owners are the Cluster itself, and then the objects that it refers to.
	Owners []owner
	// Objects are all owners and parts in one list.
	Objects []*object
	Grid    grid
}

// An owner is an object with its parts, which are its templates, its health check and the data that its machines boot with.
type owner struct {
	*object
	Parts []*object
}

// An object is one box of the topology's picture, with the YAML that a click on the box shows.
type object struct {
	Role model.Role
	Kind string
	Name string
	// Mark is what the command has to say about the object, such as that it rolls out.
	Mark string
	// HasFailed is set if a test's failure is about the object.
	HasFailed bool
	// Chosen is set for the object that is shown when the page opens.
	Chosen bool
	// Patched counts the values that patches wrote.
	Patched int
	// Highlights are the messages about the object. Those about one field are in Blocks instead.
	Highlights []highlight
	Blocks     []block
	// label, if set, is the text in the box in place of the role.
	label string
	runs  []explain.Run
}

// A highlight is a failure, shown at the place that it is about.
type highlight struct {
	// ID is that of the element on the page.
	ID   string
	Text string
}

// Label is the text in the object's box. For a role such as controlPlane/infrastructure it is only
// "infrastructure", because the picture shows the owner above it.
func (o *object) Label() string {
	return cmp.Or(o.label, o.Role.Part(), string(o.Role))
}

// newCluster prepares a subject for the page. The object that chosen selects is shown first.
func newCluster(subject explain.Subject, chosen model.Role, links linker) (cluster, error) {
	explained, err := explain.Answer([]*model.Topology{subject.Topology}, explain.Question{})
	if err != nil {
		return cluster{}, err
	}
	explained = redact.Copy(links.secrets, explained)
	highlights := redact.Copy(links.secrets, subject.Highlights)

	shown := cluster{ID: elementID(subject.ID), Title: subject.Title}
	for i, printable := range subject.Topology.Printable() {
		blocks, err := annotate(redact.Copy(links.secrets, printable.Object), explained[i].Fields, highlightsOf(highlights, printable.Role), links)
		if err != nil {
			return cluster{}, err
		}
		shown.add(&object{
			Role:    printable.Role,
			Kind:    printable.GetKind(),
			Name:    printable.GetName(),
			Mark:    subject.Marks[printable.Role],
			Patched: countPatched(blocks),
			Blocks:  blocks,
			runs:    explained[i].Runs,
		})
	}
	for _, data := range subject.BootData {
		shown.add(newBootData(data, links.secrets))
	}

	for _, each := range highlights {
		shown.addHighlight(each)
	}
	if failed := slices.IndexFunc(highlights, func(h explain.Highlight) bool { return h.Role != "" }); failed >= 0 {
		chosen = highlights[failed].Role
	}
	firstShown(shown.Objects, chosen).Chosen = true
	shown.Grid = newGrid(shown.Owners, links)
	return shown, nil
}

// highlightsOf returns the highlights that are about a field of the object with a role.
func highlightsOf(all []explain.Highlight, role model.Role) []explain.Highlight {
	return slices.DeleteFunc(slices.Clone(all), func(h explain.Highlight) bool { return h.Role != role || len(h.Path) == 0 })
}

// addHighlight marks the box of the object that a highlight is about. Unless annotate has put the
// highlight at a line, it also puts it above that object or, without such an object, above the picture.
func (c *cluster) addHighlight(h explain.Highlight) {
	shown := highlight{ID: elementID(h.ID), Text: h.Text}
	i := slices.IndexFunc(c.Objects, func(o *object) bool { return o.Role == h.Role })
	if i < 0 {
		c.Highlights = append(c.Highlights, shown)
		return
	}

	o := c.Objects[i]
	o.HasFailed = true
	if len(h.Path) == 0 {
		o.Highlights = append(o.Highlights, shown)
	}
}

// add appends an object, and puts it into the picture: a part below its owner, and any other object as an owner.
func (c *cluster) add(o *object) {
	c.Objects = append(c.Objects, o)

	i := slices.IndexFunc(c.Owners, func(other owner) bool { return other.Role == o.Role.Owner() })
	if i >= 0 {
		c.Owners[i].Parts = append(c.Owners[i].Parts, o)
		return
	}
	c.Owners = append(c.Owners, owner{object: o})
}

func countPatched(blocks []block) int {
	count := 0
	for _, b := range blocks {
		if b.isPatched() {
			count++
		}
	}
	return count
}

// firstShown picks the object that is shown when the page opens. Unless the user chose one, it is the first
// that is patched and marked, or else the first that is patched. If there is no such object, it is the Cluster.
func firstShown(objects []*object, chosen model.Role) *object {
	preferences := []func(*object) bool{
		func(o *object) bool { return o.Patched > 0 && o.Mark != "" },
		func(o *object) bool { return o.Patched > 0 },
	}
	if chosen != "" {
		preferences = []func(*object) bool{
			func(o *object) bool { return chosen.Selects(o.Role) },
		}
	}

	for _, preferred := range preferences {
		if i := slices.IndexFunc(objects, preferred); i >= 0 {
			return objects[i]
		}
	}
	return objects[0]
}
