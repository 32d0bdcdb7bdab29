package guard

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

// Interruptible returns a context that ends on Ctrl-C, on SIGTERM, or when the terminal goes, unless nohup has ruled that out.
func Interruptible(ctx context.Context) (context.Context, context.CancelFunc) {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) {
		signals = append(signals, syscall.SIGHUP)
	}
	return signal.NotifyContext(ctx, signals...)
}

// Insisted is closed at the second Ctrl-C. Other signals do not count, since the supervisor follows the first with one.
func Insisted() (_ <-chan struct{}, stop func()) {
	presses, insisted := make(chan os.Signal, 2), make(chan struct{})
	signal.Notify(presses, os.Interrupt)
	go func() {
		<-presses
		if _, again := <-presses; again {
			close(insisted)
		}
	}()
	return insisted, func() {
		signal.Stop(presses)
		close(presses)
	}
}
