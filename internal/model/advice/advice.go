// Package advice rewords the advice in a message for the place where the user can follow it.
//
// Messages name the flags of the command line. Someone who writes a suite has its keys in place
// of those flags, and someone who writes Go has the library's options.
package advice

import (
	"regexp"
	"strings"

	"github.com/classcheck/classcheck/internal/model"
)

// A phrase is one piece of advice in each wording. Whole phrases are replaced, because
// the name of a flag alone may also stand in the user's own text.
type phrase struct {
	command string
	library string
	// suite is empty if a suite has no key for it.
	suite string
}

var phrases = []phrase{
	{"give the result with --env,", "give the result in Sources.Env,", "give the result under the suite's env,"},
	{"give it with --env or --env-file", "give it in Sources.Env or Sources.EnvFiles", "give it under the suite's env or in its envFile"},
	{"as text with --no-substitute", "as text with Sources.NoSubstitute", "as text with the suite's noSubstitute"},
	{
		"pipe `kustomize build` into -f - or --crds - instead",
		"save the output of `kustomize build` in a file, and load that",
		"save the output of `kustomize build` in a file, and name that in the suite",
	},
	{
		"give values with --values or --set",
		"give values in Sources.HelmValues or Sources.HelmSet",
		"list files of values under the suite's values, or KEY=VALUE under its set",
	},
	{
		"add one with -f",
		"add one to Sources.Files or Sources.Objects, or set Sources.AllObjects",
		"add one to the files that the test reads, or name a class under its newCluster",
	},
	{"name its version with --capi-version", "name its version in Sources.CAPIVersion", "name its version under the suite's capiVersion"},
	{"CRDs with --crds,", "CRDs in Sources.CRDs,", "CRDs under the suite's crds,"},
	{"without a schema with --allow-missing-crds", "without a schema with Sources.AllowMissingCRDs", "without a schema with its allowMissingCRDs"},
	{"run it with --provider", "run it with Options.Providers or Sources.Managers", "name its manager under the suite's providers"},
	{
		"run that webhook with --provider",
		"run that webhook with Options.Providers or Sources.Managers",
		"name that webhook's manager under the suite's providers",
	},
	{"run its manager with --provider", "run them with Options.Providers or Sources.Managers", "name its manager under the suite's providers"},
	{"run it with --extension", "name its extension in Sources.Extensions", "name its extension under the suite's extensions"},
	{"judge the rest with --skip-external-patches", "judge the rest with Sources.SkipExternalPatches", "judge the rest with its skipExternalPatches"},
	{"as --unset-var does", "as the option UnsetVariable does", "as a step that sets the variable to null does"},
	{"the input's CRDs with --install-crds", "the input's CRDs with Options.InstallCRDs", ""},
	{"write it with --update", "write it with `classcheck test --update`", ""},
}

var (
	// extensionFlags matches the advice that has the name of an extension in it.
	extensionFlags = regexp.MustCompile(`, as with --extension \S+=URL or --extension-command \S+=COMMAND`)
	// execFlags matches the advice for a suite that names a command.
	execFlags = regexp.MustCompile(`which needs --enable-exec; or give (a manager|the extension) with --[a-z-]+ .*=COMMAND`)
)

// ForLibrary rewords a message for users of the Go library. For example, advice to use --crds then names Sources.CRDs.
func ForLibrary(text string) string {
	text = extensionFlags.ReplaceAllString(text, " in Sources.Extensions")
	text = execFlags.ReplaceAllString(text, "which needs SuitesInput.EnableExec")
	for _, each := range phrases {
		text = strings.ReplaceAll(text, each.command, each.library)
	}
	return text
}

// ForSuite rewords a message for authors of suites. For example, advice to use --crds then names the key crds.
func ForSuite(text string) string {
	text = extensionFlags.ReplaceAllString(text, " under the suite's extensions")
	for _, each := range phrases {
		if each.suite != "" {
			text = strings.ReplaceAll(text, each.command, each.suite)
		}
	}
	return text
}

// Reword returns a problem whose message and hint have gone through ForLibrary or ForSuite.
func Reword(problem model.Problem, reword func(string) string) model.Problem {
	problem.Message = reword(problem.Message)
	problem.Hint = reword(problem.Hint)
	return problem
}
