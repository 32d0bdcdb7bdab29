package suite

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// extensionsPath is the map of extensions in a suite.
var extensionsPath = fieldpath.Keys("extensions")

// validateExtensions reports each extension that has a command beside an address.
func (d *decoder) validateExtensions(extensions map[string]Extension) {
	for name, extension := range extensions {
		if len(extension.Command) > 0 && (extension.URL != "" || extension.CAFile != "") {
			d.fail(extensionsPath.Child(name, "command"), "an extension that is started gets its address and its certificate from classcheck; leave out url and caFile")
		}
	}
}

// extensionsOf returns the Runtime Extensions that a case may call: the runner's and the suite's.
// Where both have one of the same name, the runner's URL, CA and command win, and the settings are the suite's.
func (r *Runner) extensionsOf(c *Case) ([]input.Extension, error) {
	extensions := slices.Clone(r.Extensions)
	if r.Engine.Management != nil {
		// An existing cluster calls the extensions that are registered there, so the suite's play no part.
		return extensions, nil
	}

	for _, name := range slices.Sorted(maps.Keys(c.extensions)) {
		declared := c.extensions[name]

		index := slices.IndexFunc(extensions, func(extension input.Extension) bool { return extension.Name == name })
		if index < 0 {
			isNowhere := declared.URL == "" && len(declared.Command) == 0
			if isNowhere || r.SkipExternalPatches {
				// If the class needs it, that is reported with the class.
				continue
			}

			own, err := r.declaredExtension(c, name)
			if err != nil {
				return nil, err
			}
			index = len(extensions)
			extensions = append(extensions, own)
		}

		extension := &extensions[index]
		extension.Settings = map[string]string{}
		addTexts(extension.Settings, declared.Settings)

		if declared.CAFile != "" && extension.CABundle == nil && len(extension.Command) == 0 {
			bundle, err := os.ReadFile(resolvePath(c.suite.File.Name, declared.CAFile))
			if err != nil {
				return nil, fmt.Errorf("extension %q: %w", name, err)
			}
			extension.CABundle = bundle
		}
	}
	return extensions, nil
}

// declaredExtension returns one of a suite's extensions, with its URL or its command. It fails if commands are not allowed.
func (r *Runner) declaredExtension(c *Case, name string) (input.Extension, error) {
	declared := c.extensions[name]
	if len(declared.Command) == 0 {
		return input.Extension{Name: name, URL: declared.URL}, nil
	}

	if !r.EnableExec {
		message := fmt.Sprintf("the suite starts %s, which needs --enable-exec; or give the extension with --extension-command %s=COMMAND", declared.Command[0], name)
		return input.Extension{}, model.Lack(model.Problem{Position: c.suite.Locate(extensionsPath.Child(name, "command")), Message: message})
	}
	return input.Extension{Name: name, Dir: filepath.Dir(c.suite.File.Name), Command: Strings(declared.Command)}, nil
}
