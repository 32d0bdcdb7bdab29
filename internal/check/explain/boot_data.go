package explain

import (
	"context"

	"github.com/classcheck/classcheck/internal/check/boot/userdata"
	"github.com/classcheck/classcheck/internal/engine"
	"github.com/classcheck/classcheck/internal/model"
)

// BootData is what some machines of a subject boot with.
type BootData struct {
	// Role is the place of the data in the topology's picture.
	Role model.Role
	// Data is empty if Err is set.
	Data userdata.Data
	// Err says why the machines get no data.
	Err error
}

// BootDataRole returns the role under which a page shows the data of some machines. It is a part of their owner.
func BootDataRole(machines userdata.Role) model.Role {
	role := model.Role(machines)
	if role.Part() != "" {
		return role
	}
	return role + "/bootData"
}

// AddBootData makes the data of each machine that kubeadm sets up.
// A file's template may never end, so it stops at the first machine that runs into the engine's time-out.
func (s *Subject) AddBootData(ctx context.Context, running *engine.Engine) {
	selection, _ := userdata.Select(s.Topology, userdata.AllMachines) // The error says that there is no such machine.

	for _, machine := range selection.Machines {
		role := BootDataRole(machine.Role)
		place := model.Problem{Position: s.Cluster.Position(), Object: string(machine.Role), Message: "making the bootstrap data"}
		made, err := engine.Bounded(ctx, running, place, func(context.Context, func(model.Problem)) BootData {
			data, err := machine.Data()
			return BootData{Role: role, Data: data, Err: err}
		})
		if err != nil {
			s.BootData = append(s.BootData, BootData{Role: role, Err: err})
			return
		}
		s.BootData = append(s.BootData, made)
	}
}
