package gitref

import (
	"context"
	"path/filepath"
	"strings"
)

// IgnoredPaths returns the files and folders below a folder that git ignores, each joined to the folder.
// There are none outside a work tree, or without git.
func IgnoredPaths(ctx context.Context, folder string) map[string]bool {
	output, err := git(ctx, folder, unboundEnvironment(),
		"-c", "core.fsmonitor=", "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	if err != nil {
		return nil
	}

	ignored := map[string]bool{}
	for path := range strings.SplitSeq(output, "\x00") {
		if path != "" {
			ignored[filepath.Join(folder, path)] = true
		}
	}
	return ignored
}
