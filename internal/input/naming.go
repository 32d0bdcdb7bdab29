package input

import (
	"slices"
	"strings"
	"text/template"

	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// MaxNameLength is the length at which Cluster API cuts a generated name, and ends it with a random part.
const MaxNameLength = 63

// CustomName renders the class's naming template for a role with the given random part, and
// returns the template's path too. The path is nil if the class leaves the name to Cluster API,
// or if the template does not render.
func (c *Cluster) CustomName(role model.Role, random string) (string, fieldpath.Path) {
	owner := c.ClassPath(role)
	candidates := []fieldpath.Path{
		owner.Child("naming", "template"),                                 // v1beta2
		owner.Child("namingStrategy", "template"),                         // v1beta1
		fieldpath.Keys("spec", role.Group()+"NamingStrategy", "template"), // v1beta1, for the infrastructure
	}
	data := map[string]any{
		"cluster":    map[string]string{"name": c.GetName()},
		"random":     random,
		role.Group(): map[string]string{"topologyName": role.Worker()},
	}

	for _, path := range candidates {
		text := path.Text(c.Class.Object.Object)
		if text == "" {
			continue
		}
		if name, err := renderName(text, data); err == nil {
			return name, path
		}
	}
	return "", nil
}

// renderName executes a naming template.
func renderName(text string, data map[string]any) (string, error) {
	parsed, err := template.New("name").Parse(text)
	if err != nil {
		return "", err
	}

	var name strings.Builder
	if err := parsed.Execute(&name, data); err != nil {
		return "", err
	}
	return name.String(), nil
}

// FixedName is like CustomName for a name that has no random part. For any other, the path is nil.
func (c *Cluster) FixedName(role model.Role) (string, fieldpath.Path) {
	name, path := c.CustomName(role, "bbbbb")
	withOtherRandom, _ := c.CustomName(role, "ccccc")
	if name != withOtherRandom || len(name) > MaxNameLength {
		return "", nil
	}
	return name, path
}

// ShareNames reports whether two of the Clusters have the same name in one namespace, or may give that to an object.
func ShareNames(clusters []*Cluster) bool {
	owners := map[[2]string]*Cluster{}
	for _, cluster := range clusters {
		names := []string{cluster.GetName()}
		for _, role := range append(cluster.Workers(), model.RoleInfrastructure, model.RoleControlPlane) {
			if name, path := cluster.FixedName(role); path != nil {
				names = append(names, name)
			}
		}

		for _, name := range names {
			key := [2]string{cluster.GetNamespace(), name}
			if owner := owners[key]; owner != nil && owner != cluster {
				return true
			}
			owners[key] = cluster
		}
	}
	return false
}

// A NameCollision is a set of workers of one kind that get the same name.
type NameCollision struct {
	Name  string
	Roles []string
	// Template is the path, in the class, of the first worker's naming template.
	Template fieldpath.Path
}

// NameCollisions finds the workers whose naming templates do not tell them apart.
func (c *Cluster) NameCollisions() []NameCollision {
	var byName []NameCollision
	for _, role := range c.Workers() {
		name, path := c.FixedName(role)
		if path == nil {
			continue
		}

		index := slices.IndexFunc(byName, func(other NameCollision) bool {
			return other.Name == name && model.Role(other.Roles[0]).Group() == role.Group()
		})
		if index < 0 {
			byName = append(byName, NameCollision{Name: name, Roles: []string{string(role)}, Template: path})
			continue
		}
		byName[index].Roles = append(byName[index].Roles, string(role))
	}

	return slices.DeleteFunc(byName, func(collision NameCollision) bool { return len(collision.Roles) < 2 })
}
