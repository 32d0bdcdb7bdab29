package explain

import (
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// A Subject is one Cluster as an HTML page shows it. Its topology has objects and a trace.
type Subject struct {
	// ID is what other parts of the page call the subject when they link to it.
	ID string
	// Title is the heading on the page.
	Title    string
	Cluster  *input.Cluster
	Topology *model.Topology
	// Marks are short labels for some of the objects, such as "rolls out".
	Marks map[model.Role]string
	// Highlights are the places that failures are about. The page opens at the first.
	Highlights []Highlight
	// BootData is empty until AddBootData is called.
	BootData []BootData
}

// A Highlight is a message at a place in a topology.
type Highlight struct {
	// ID is what other parts of the page call the highlight when they link to it.
	ID string `redact:"-"`
	// Role is empty if the message is about the whole Cluster, and Path is nil if it is about a whole object.
	Role model.Role
	Path fieldpath.Path `redact:"-"`
	Text string
}

// TitleOf names a Cluster on a page. All made-up Clusters have the same name, so such a title has the class too.
func TitleOf(cluster *input.Cluster) string {
	title := "Cluster " + cluster.FullName()
	if cluster.MadeUp.Whole {
		return title + ", made up for " + cluster.Class.Title()
	}
	return title
}

// NewSubject returns the subject for a Cluster and its topology.
// If the topology comes from an update, it marks the roles whose machines roll out.
func NewSubject(cluster *input.Cluster, topology *model.Topology) Subject {
	marks := map[model.Role]string{}
	if topology.Update != nil {
		for _, rollout := range topology.Update.Rollouts {
			marks[rollout.Role] = rollout.Verb()
		}
	}
	return Subject{ID: TitleOf(cluster), Title: TitleOf(cluster), Cluster: cluster, Topology: topology, Marks: marks}
}
