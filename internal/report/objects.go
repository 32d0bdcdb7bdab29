package report

import (
	"fmt"
	"io"
	"slices"
	"text/tabwriter"

	"github.com/classcheck/classcheck/internal/model"
)

// Objects are the result of render.
type Objects struct {
	// Topologies are printed as they are, with any values from Secrets, since the objects may be applied.
	Topologies []*model.Topology `redact:"-"`
}

// listJSON is a Kubernetes List.
type listJSON struct {
	APIVersion string           `json:"apiVersion"`
	Kind       string           `json:"kind"`
	Items      []map[string]any `json:"items"`
}

// json writes the objects of all topologies as one v1 List.
func (o Objects) json(w io.Writer) error {
	list := listJSON{APIVersion: "v1", Kind: "List"}
	for _, topology := range o.Topologies {
		for _, object := range topology.Printable() {
			list.Items = append(list.Items, object.Object)
		}
	}
	return JSON(w, list)
}

// yaml writes a document for each object, headed by its role.
func (o Objects) yaml(w io.Writer) error {
	for _, topology := range o.Topologies {
		for _, object := range topology.Printable() {
			data, err := model.YAML(object.Object)
			if err != nil {
				return err
			}
			if _, err := fmt.Fprintf(w, "---\n# %s\n%s", object.Role, data); err != nil {
				return err
			}
		}
	}
	return nil
}

// tree writes a line for each object, below the one that refers to it.
func (o Objects) tree(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ROLE\tKIND\tNAME")
	for _, topology := range o.Topologies {
		objects := topology.Printable()
		for i, object := range objects {
			fmt.Fprintf(table, "%s\t%s\t%s\n", treeLabel(objects, i), object.GetKind(), object.GetName())
		}
	}
	return table.Flush()
}

// treeLabel is the role of objects[i] with the tree's lines before it. The tree has three
// levels: the Cluster, the owners such as the control plane, and each owner's parts.
func treeLabel(objects []model.Object, i int) string {
	role := objects[i].Role
	if i == 0 {
		return string(role)
	}

	later := objects[i+1:]
	moreOwners := slices.ContainsFunc(later, func(object model.Object) bool { return isBranch(object.Role) })
	if isBranch(role) {
		return treeFork(moreOwners) + string(role)
	}

	trunk := "   "
	if moreOwners {
		trunk = "│  "
	}
	moreParts := len(later) > 0 && !isBranch(later[0].Role)
	return trunk + treeFork(moreParts) + role.Part()
}

// isBranch reports whether the object in a role hangs from the Cluster itself.
func isBranch(role model.Role) bool {
	return role.Part() == "" || role.Group() == model.GroupOther
}

// treeFork is the line that leads to a node. It goes on downwards if the node has later siblings.
func treeFork(hasLaterSiblings bool) string {
	if hasLaterSiblings {
		return "├─ "
	}
	return "└─ "
}
