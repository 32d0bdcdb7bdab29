package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/classcheck/classcheck/internal/check/boot/userdata"
	"github.com/classcheck/classcheck/internal/engine"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/report"
)

// bootstrapFlags are the flags of `classcheck bootstrap`.
type bootstrapFlags struct {
	inputFlags
	format string
}

// bootstrapCommand returns the command `classcheck bootstrap`.
func (a *app) bootstrapCommand() *cobra.Command {
	var flags bootstrapFlags
	command := &cobra.Command{
		Use:   "bootstrap [ROLE] -f PATH [--crds PATH]",
		Short: "Print the cloud-init or Ignition data that the machines boot with",
		Long: `Print the data that Cluster API's kubeadm bootstrap provider makes for the first machine
of the control plane, for one that joins it, and for each group of workers, with its size.
Certificates, keys, the token and content from Secrets are stand-ins.

ROLE is one of these, where NAME may be *:
  controlPlane[/init|/join]
  machineDeployment/NAME
  machinePool/NAME`,
		Example: `  classcheck bootstrap -f manifests --crds config/crd --max-bootstrap-size 16Ki
  classcheck bootstrap controlPlane/init -f manifests --crds config/crd -o raw > user-data`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, arguments []string) error {
			return a.bootstrap(command.Context(), &flags, arguments)
		},
	}

	flags.judgesPlainClusters = true
	a.addInputFlags(command, &flags.inputFlags)
	flags.addBootstrapSizeFlag(command)
	addChoice(command, &flags.format, "output", "o", "the format; raw is the data of one machine and nothing else", report.Formats(report.Bootstrap{})...)
	return command
}

// bootstrap runs the input, and prints the data of the machines that the arguments ask for.
// It prints the data that there is even if some is at fault, since that is when users want to see it.
func (a *app) bootstrap(ctx context.Context, flags *bootstrapFlags, arguments []string) error {
	role := userdata.AllMachines
	if len(arguments) > 0 {
		parsed, err := userdata.ParseRole(arguments[0])
		if err != nil {
			return err
		}
		role = parsed
	}

	var list []userdata.Data
	var problems []model.Problem
	_, _, err := a.reconcileThen(ctx, &flags.inputFlags, func(ctx context.Context, running *engine.Engine, runs engine.Runs) error {
		machines, err := a.selectMachines(runs, role)
		if err != nil {
			return err
		}
		if flags.format == report.Raw && len(machines) > 1 {
			return tooManyForRaw(machines)
		}
		list, problems, err = makeData(ctx, running, machines, int(flags.maxBootstrapSize))
		return err
	})
	if err != nil {
		return err
	}

	if err := a.printer.Bootstrap(flags.format, list); err != nil {
		return err
	}
	return model.Reject(problems...)
}

// A clusterMachine is a machine with the Cluster of the input that it belongs to.
type clusterMachine struct {
	userdata.Machine
	cluster *input.Cluster
}

// selectMachines returns the machines that a role addresses in all Clusters, of which there is at least one.
// It notes those that are left out.
func (a *app) selectMachines(runs engine.Runs, role userdata.Role) ([]clusterMachine, error) {
	var machines []clusterMachine
	var leftOut []model.Problem
	for _, step := range runs.Steps() {
		if step.Topology == nil {
			continue
		}
		selection, err := userdata.Select(step.Topology, role)
		if err := errors.Join(err, selection.Uncovered); err != nil {
			leftOut = append(leftOut, model.Problem{Position: step.Cluster.Position(), Message: err.Error()})
		}
		for _, machine := range selection.Machines {
			machines = append(machines, clusterMachine{Machine: machine, cluster: step.Cluster})
		}
	}

	if len(machines) == 0 {
		return nil, model.Lack(leftOut...)
	}
	for _, problem := range leftOut {
		a.printer.Notices(model.Notice{Problem: problem, Kind: model.Note})
	}
	return machines, nil
}

// tooManyForRaw returns the error for a role that addresses several machines, where one is needed.
func tooManyForRaw(machines []clusterMachine) error {
	var roles []string
	for _, machine := range machines {
		if machine.cluster != machines[0].cluster {
			return errors.New("-o raw prints the data of one machine; choose its Cluster with --cluster")
		}
		roles = append(roles, string(machine.Role))
	}
	return fmt.Errorf("-o raw prints the data of one machine; name one of %s", strings.Join(roles, ", "))
}

// makeData returns the data of each machine that gets some, and what is wrong with any. A file's template may
// not end, so each machine has the engine's time-out. maxSize is 0 for no limit.
func makeData(ctx context.Context, running *engine.Engine, machines []clusterMachine, maxSize int) ([]userdata.Data, []model.Problem, error) {
	var list []userdata.Data
	var problems []model.Problem
	for _, machine := range machines {
		place := model.Problem{Position: machine.cluster.Position(), Object: string(machine.Role), Message: "making the bootstrap data"}
		fault, err := engine.Bounded(ctx, running, place, func(context.Context, func(model.Problem)) error {
			data, err := machine.Data()
			if err != nil {
				return err
			}
			list = append(list, data)
			return cmp.Or(data.Check(), data.CheckSize(maxSize))
		})
		if err != nil {
			return nil, nil, err
		}

		if fault != nil {
			place.Message = fault.Error()
			problems = append(problems, place.WithHint("; classcheck lint finds the line"))
		}
	}
	return list, problems, nil
}
