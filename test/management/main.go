//go:build unix

// Command management runs a command beside a management cluster that needs no containers: etcd,
// kube-apiserver, kube-controller-manager and Cluster API's three stock managers, each as a process.
// The command finds it through E2E_KUBECONFIG, and a second one, if asked for, through E2E_SECOND_KUBECONFIG.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"

	"golang.org/x/sync/errgroup"
)

func main() {
	var c cluster
	flag.StringVar(&c.assets, "assets", "", "the folder with etcd, kube-apiserver and kube-controller-manager")
	flag.StringVar(&c.managers, "managers", "", "the folder that scripts/managers prints")
	flag.StringVar(&c.version, "capi-version", "", "the release that scripts/managers was given, if any")
	flag.StringVar(&c.logs, "logs", "", "the folder for the processes' logs")
	flag.BoolVar(&c.noRateLimit, "no-rate-limit", false, "let Cluster API reconcile an object more than once a second")
	withSecond := flag.Bool("second-cluster", false, "start a second cluster, with its logs in the subfolder second")
	flag.Parse()
	if c.assets == "" || c.managers == "" || c.logs == "" || flag.NArg() == 0 {
		log.Fatal("usage: management -assets DIR -managers DIR -logs DIR -- COMMAND...")
	}

	clusters := map[string]*cluster{"E2E_KUBECONFIG": &c}
	if *withSecond {
		second := c
		second.logs = filepath.Join(c.logs, "second")
		clusters["E2E_SECOND_KUBECONFIG"] = &second
	}

	err := run(clusters, flag.Args())
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		os.Exit(max(exit.ExitCode(), 1))
	}
	if err != nil {
		log.Fatal(err)
	}
}

// run starts the clusters, runs the command, and stops the clusters. A cluster's key is the variable that
// names its kubeconfig. After an interrupt they stay up until the command has ended, so that it can clean up there.
func run(clusters map[string]*cluster, arguments []string) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()

	defer func() {
		for _, c := range clusters {
			err = errors.Join(err, c.stop())
		}
	}()
	if err := startAll(ctx, clusters); err != nil {
		return err
	}

	command := exec.CommandContext(ctx, arguments[0], arguments[1:]...) //nolint:gosec // To run it is this program's job.
	command.Env = os.Environ()
	for variable, c := range clusters {
		command.Env = append(command.Env, variable+"="+c.kubeconfig)
	}
	command.Stdout = os.Stdout
	command.Stderr = os.Stderr

	// In a process group of its own, the command gets Ctrl-C only once, from Cancel. A second interrupt
	// would make Ginkgo skip its clean-up.
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGINT) }
	return command.Run()
}

// startAll starts the clusters side by side, and returns once each is up or has failed.
func startAll(ctx context.Context, clusters map[string]*cluster) error {
	var group errgroup.Group
	for _, c := range clusters {
		group.Go(func() error {
			if err := c.start(ctx); err != nil {
				return fmt.Errorf("starting the management cluster, whose logs are in %s: %w", c.logs, err)
			}
			return nil
		})
	}
	return group.Wait()
}
