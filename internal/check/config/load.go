package config

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/classcheck/classcheck/internal/check/boot/userdata"
	"github.com/classcheck/classcheck/internal/check/lint"
	"github.com/classcheck/classcheck/internal/check/suite"
	"github.com/classcheck/classcheck/internal/input/clusterctl"
	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
	"github.com/classcheck/classcheck/internal/model/suggest"
)

// A Config is a file that has been read. The zero value stands for no file.
type Config struct {
	File
	// Path is where the file is.
	Path string
	// Dir is the folder that its paths are relative to.
	Dir string
}

// Find returns the path of the file that applies in a folder, or "" if there is none.
// That is the folder's own or, in a git work tree, the nearest one above it in that tree.
func Find(folder string) (string, error) {
	for _, candidate := range foldersUpToTop(folder) {
		path := filepath.Join(candidate, FileName)
		if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
			return path, nil
		}

		misnamed := strings.TrimSuffix(path, ".yaml") + ".yml"
		if _, err := os.Stat(misnamed); err == nil {
			return "", model.Lack(model.Problem{Position: model.Position{File: misnamed}, Message: "the file has to be called " + FileName})
		}
	}
	return "", nil
}

// foldersUpToTop lists a folder and those above it, up to the top of its git work tree. Outside of one, it lists only the folder.
func foldersUpToTop(folder string) []string {
	var folders []string
	for current := folder; ; current = filepath.Join(current, "..") {
		folders = append(folders, current)
		if _, err := os.Stat(filepath.Join(current, ".git")); err == nil {
			return folders
		}
		if absolute, err := filepath.Abs(current); err != nil || absolute == filepath.Dir(absolute) {
			return folders[:1]
		}
	}
}

// Load reads a file. Its error is a *model.Incomplete that lists every mistake, since no input has been judged.
func Load(path string) (*Config, error) {
	source, err := manifest.ReadOwn(path)
	if err != nil {
		return nil, model.Lack(model.ProblemsIn(err)...)
	}
	if source.GetAPIVersion() != suite.APIVersion || source.GetKind() != Kind {
		return nil, model.Lack(problemAt(source, fieldpath.Keys("apiVersion"), "the file has apiVersion: "+suite.APIVersion+" and kind: "+Kind))
	}

	// YAML reads a bare off as false.
	for _, rule := range fieldpath.Keys("rules").Items(source.Object) {
		entry, _ := rule.Lookup(source.Object)
		if fields, isMap := entry.(map[string]any); isMap && fields["severity"] == false {
			fields["severity"] = string(Off)
		}
	}

	c := &Config{Path: path, Dir: filepath.Dir(path)}
	if problems := suite.Decode(source, &c.File); len(problems) > 0 {
		return nil, model.Lack(problems...)
	}

	v := validator{source: source}
	v.problems = suite.ValidateSettings(source, suite.File{
		Providers: c.Providers, Extensions: c.Extensions, Validate: c.Validate, FeatureGates: c.FeatureGates, CAPIVersion: c.CAPIVersion,
	})
	v.validate(c.File)
	return c, model.Lack(v.problems...)
}

// problemAt returns a mistake at a place in the file.
func problemAt(source *manifest.Object, path fieldpath.Path, message string) model.Problem {
	return model.Problem{Position: source.Locate(path), Stage: model.StageRead, Field: path.String(), Message: message}
}

// A validator collects the mistakes in the values of a file that has the right keys and types.
type validator struct {
	source   *manifest.Object
	problems []model.Problem
}

func (v *validator) fail(path fieldpath.Path, message string) {
	v.problems = append(v.problems, problemAt(v.source, path, message))
}

// validate checks the keys that suites do not have.
func (v *validator) validate(file File) {
	v.validatePatterns(fieldpath.Keys("exclude"), file.Exclude)
	for i, rule := range file.Rules {
		v.validateRule(fieldpath.Keys("rules").Item(i), rule)
	}

	var names []string
	for i, target := range file.Targets {
		path := fieldpath.Keys("targets").Item(i)
		switch {
		case len(target.Files) == 0:
			v.fail(path, "a target needs files")
		case slices.Contains(names, target.Title()):
			v.fail(path, "an earlier target is called "+target.Title()+" too; give each a name of its own")
		default:
			names = append(names, target.Title())
		}
	}

	for i, name := range file.CRDsFrom {
		if _, err := clusterctl.Parse(name); err != nil {
			v.fail(fieldpath.Keys("crdsFrom").Item(i), err.Error())
		}
	}
	if _, err := userdata.ParseSize(string(file.MaxBootstrapSize)); err != nil && file.MaxBootstrapSize != "" {
		v.fail(fieldpath.Keys("maxBootstrapSize"), err.Error())
	}
}

// validateRule checks one entry of rules.
func (v *validator) validateRule(path fieldpath.Path, rule Rule) {
	v.validatePatterns(path.Child("paths"), rule.Paths)
	if rule.Rule == "" && len(rule.Paths) == 0 {
		v.fail(path, "an entry needs a rule, paths or both")
	}
	if rule.Rule != "" && !slices.Contains(lint.Rules(), rule.Rule) {
		v.fail(path.Child("rule"), "there is no such rule"+suggest.Hint(rule.Rule, lint.Rules()))
	}
	if !slices.Contains(Severities, string(rule.Severity)) {
		v.fail(path.Child("severity"), "must be one of "+strings.Join(Severities, ", "))
	}
}

// validatePatterns checks a list of patterns for paths.
func (v *validator) validatePatterns(path fieldpath.Path, patterns []string) {
	for i, pattern := range patterns {
		if pattern == "" || filepath.IsAbs(pattern) || !doublestar.ValidatePattern(pattern) {
			v.fail(path.Item(i), "must be a pattern for a relative path, such as templates/**/*.yaml")
		}
	}
}

// Title returns the target's name, or else its first file.
func (t Target) Title() string {
	return cmp.Or(t.Name, t.Files[0])
}
