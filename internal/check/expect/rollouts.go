package expect

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/classcheck/classcheck/internal/model"
)

// Rollouts reports whether exactly the given roles roll out, or may, in the update that a topology comes from.
// text describes the mismatch or, if there is none, the rollouts. A role that the topology lacks is an error.
func Rollouts(topology *model.Topology, roles []model.Role) (matches bool, text string, err error) {
	want, err := expandRoles(topology, roles)
	if err != nil {
		return false, "", err
	}

	got := topology.Update.Roles()
	slices.Sort(got)

	gotWithReasons := withReasons(topology.Update.Rollouts)
	if slices.Equal(want, got) {
		return true, "there is " + describeRollouts(gotWithReasons), nil
	}
	return false, fmt.Sprintf("want %s, got %s", describeRollouts(want), describeRollouts(gotWithReasons)), nil
}

// NoRollouts is like Rollouts, but reports whether none of the given roles rolls out. Others may.
func NoRollouts(topology *model.Topology, roles []model.Role) (matches bool, text string, err error) {
	kept, err := expandRoles(topology, roles)
	if err != nil {
		return false, "", err
	}

	unwanted := slices.DeleteFunc(slices.Clone(topology.Update.Rollouts), func(rollout model.Rollout) bool {
		return !slices.Contains(kept, string(rollout.Role))
	})
	if len(unwanted) == 0 {
		return true, "there is no rollout of " + strings.Join(kept, " or "), nil
	}
	return false, fmt.Sprintf("want no rollout of %s, got %s", strings.Join(kept, " or "), describeRollouts(withReasons(unwanted))), nil
}

// withReasons names each rollout's role, followed by its reasons.
func withReasons(rollouts []model.Rollout) []string {
	var texts []string
	for _, rollout := range rollouts {
		texts = append(texts, fmt.Sprintf("%s (%s)", rollout.Role, strings.Join(rollout.Reasons, "; ")))
	}
	return texts
}

// expandRoles replaces each * with the names of the topology's workers. It returns the roles sorted, each once.
// It is an error if the topology does not come from an update.
func expandRoles(topology *model.Topology, roles []model.Role) ([]string, error) {
	if topology.Update == nil {
		return nil, errors.New("the topology is that of a new Cluster; only an update rolls machines out")
	}

	var expanded []string
	for _, role := range roles {
		objects := topology.Select(role)
		if len(objects) == 0 {
			return nil, topology.NoSuchRole(role)
		}
		for _, object := range objects {
			expanded = append(expanded, string(object.Role))
		}
	}
	slices.Sort(expanded)
	return slices.Compact(expanded), nil
}

// describeRollouts lists roles as the object of a sentence.
func describeRollouts(roles []string) string {
	if len(roles) == 0 {
		return "no rollout"
	}
	return "a rollout of " + strings.Join(roles, " and ")
}
