package classcheck

import (
	"errors"
	"regexp"
	"strings"

	"github.com/classcheck/classcheck/internal/model"
)

// goNames rewrites advice that names a flag of the command line, so that it names the library's option.
// It replaces whole phrases, because a flag's name alone may also stand in the user's own text.
var goNames = strings.NewReplacer(
	"give the result with --env,", "give the result in Sources.Env,",
	"give it with --env or --env-file", "give it in Sources.Env or Sources.EnvFiles",
	"as text with --no-substitute", "as text with Sources.NoSubstitute",
	"pipe `kustomize build` into -f - or --crds - instead", "save the output of `kustomize build` in a file, and load that",
	"give values with --values or --set", "give values in Sources.HelmValues or Sources.HelmSet",
	"add one with -f", "add one to Sources.Files or Sources.Objects, or set Sources.AllObjects",
	"name its version with --capi-version", "name its version in Sources.CAPIVersion",
	"CRDs with --crds,", "CRDs in Sources.CRDs,",
	"without a schema with --allow-missing-crds", "without a schema with Sources.AllowMissingCRDs",
	"the input's CRDs with --install-crds", "the input's CRDs with Options.InstallCRDs",
	"run it with --provider", "run it with Options.Providers or Sources.Managers",
	"run that webhook with --provider", "run that webhook with Options.Providers or Sources.Managers",
	"run its manager with --provider", "run them with Options.Providers or Sources.Managers",
	"run it with --extension", "name its extension in Sources.Extensions",
	"judge the rest with --skip-external-patches", "judge the rest with Sources.SkipExternalPatches",
	"as --unset-var does", "as the option UnsetVariable does",
)

// extensionFlags matches the one piece of such advice that has the name of an extension in it.
var extensionFlags = regexp.MustCompile(`, as with --extension \S+=URL or --extension-command \S+=COMMAND`)

// textWithGoNames returns a message with the library's options in place of flags.
func textWithGoNames(text string) string {
	return goNames.Replace(extensionFlags.ReplaceAllString(text, " in Sources.Extensions"))
}

// problemWithGoNames applies textWithGoNames to a problem.
func problemWithGoNames(problem model.Problem) model.Problem {
	problem.Message = textWithGoNames(problem.Message)
	problem.Hint = textWithGoNames(problem.Hint)
	return problem
}

// withGoNames applies textWithGoNames to an error. One that names no flag is
// returned as it is, so that errors.Is still finds a cause such as context.Canceled.
func withGoNames(err error) error {
	if text := textWithGoNames(err.Error()); text != err.Error() {
		return errors.New(text)
	}
	return err
}
