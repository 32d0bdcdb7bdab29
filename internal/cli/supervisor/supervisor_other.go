//go:build !unix

package supervisor

import (
	"context"
	"errors"
)

// Supported is false, because a process on this system cannot hand open files to another.
const Supported = false

// Run is not available on this system.
func Run(context.Context, []string, Service) (int, error) { return 0, errors.ErrUnsupported }

// AsWorker returns nil, because no supervisor starts a worker on this system.
func AsWorker() *Worker { return nil }
