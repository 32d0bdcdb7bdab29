package layout

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/classcheck/classcheck/internal/check/repo/guess"
	"github.com/classcheck/classcheck/internal/check/suite"
	"github.com/classcheck/classcheck/internal/input/gitref"
	"github.com/classcheck/classcheck/internal/input/manifest"
)

// capiGroup ends the API groups of Cluster API and of nearly all its providers.
const capiGroup = "cluster.x-k8s.io"

var (
	// mentionsObject is a quick test for an object of Cluster API or of a provider, or for any template.
	mentionsObject = regexp.MustCompile(`(?m)(^|[{,])[ \t-]*["']?(apiVersion["']?\s*:\s*["']?[\w.-]*cluster\.x-k8s\.io/|kind["']?\s*:\s*["']?(\w+Template|Machine(Deployment|Pool|HealthCheck))\b|(controlPlane|infrastructure)Ref:)`)
	// mentionsClusterAPI tells a file that has one of those objects from one that only has some other template.
	mentionsClusterAPI = regexp.MustCompile(`apiVersion.*\.x-k8s\.io/|controlPlaneRef:|clusterName:[\s\S]*configRef:|kind: Machine(Pool|HealthCheck)`)
	// mentionsRoot is a quick test for a Cluster or a class.
	mentionsRoot = regexp.MustCompile(`(?m)(^|[{,])[ \t-]*["']?kind["']?\s*:\s*["']?Cluster(Class)?\b`)
)

// A file is a manifest that a scan has found.
type file struct {
	path string
	text string
	// err is set if the file cannot be read as text.
	err error
}

// mayHaveRoot reports whether the file may have a Cluster or a class.
func (f *file) mayHaveRoot() bool {
	return strings.Contains(f.text, capiGroup) && mentionsRoot.MatchString(f.text)
}

// A scanner walks through a repository, and sorts what it finds by a look at names and text.
type scanner struct {
	options Options
	// ignored has the paths that git ignores.
	ignored map[string]bool

	// files may have objects of Cluster API. None of them is in a chart.
	files    []*file
	crdFiles []*file
	// kustomizations and charts are folders.
	kustomizations, charts []string
	suites                 []string
	e2eConfigs, envFiles   []string
	leftOut                []LeftOut
}

// A place is what the folders above a file say of it.
type place struct {
	// skipped is the outermost folder that is left out, if any.
	skipped LeftOut
	// isFixture is set below a folder such as testdata, where even a suite may be wrong on purpose.
	isFixture bool
	// chart is the outermost chart, if any.
	chart string
}

// scan walks through the repository.
func scan(ctx context.Context, options Options) (*scanner, error) {
	info, err := os.Stat(options.Root)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return nil, fmt.Errorf("%s is no folder; check takes a repository, and lint takes files", options.Root)
	}

	s := &scanner{options: options, ignored: gitref.IgnoredPaths(ctx, options.Root)}
	return s, s.scanFolder(options.Root, place{})
}

// scanFolder sorts all that is at or below a folder.
func (s *scanner) scanFolder(folder string, at place) error {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return err
	}

	_, isKustomization := manifest.PeekKustomization(folder)
	switch {
	case at.chart != "":
	case manifest.IsChart(folder):
		at.chart = folder
		if at.skipped.Path == "" {
			s.charts = append(s.charts, folder)
		}
	case isKustomization && at.skipped.Path == "":
		s.kustomizations = append(s.kustomizations, folder)
	}

	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		below := s.placeOf(path, entry, entries, at)
		isSkipped := manifest.IsHidden(path) || entry.Name() == "node_modules"

		switch {
		case !entry.IsDir():
			s.scanFile(path, below)
		case !isSkipped:
			err := s.scanFolder(path, below)
			// A folder that is left out anyway need not be readable.
			if err != nil && below.skipped.Path == "" {
				return err
			}
		}
	}
	return nil
}

// The names of folders that hold the data of tests.
var (
	fixtureFolders = []string{"testdata", "test-data", "test_data", "fixtures", "__fixtures__"}
	testFolders    = []string{"test", "tests", "e2e"}
)

// environmentName matches the names beside which a folder called test is one more of a team's environments.
var environmentName = regexp.MustCompile(`(^|[-_])(prod|production|prd|staging|stage|live)([-_\d]|$)`)

// placeOf returns the place of one of a folder's entries.
func (s *scanner) placeOf(path string, entry fs.DirEntry, siblings []fs.DirEntry, above place) place {
	at := above
	name := strings.ToLower(entry.Name())
	isFixture := entry.IsDir() && slices.Contains(fixtureFolders, name)
	at.isFixture = at.isFixture || (isFixture && !s.options.TestData)
	if at.skipped.Path != "" && at.skipped.Reason != AsTestData {
		return at
	}

	isEnvironment := func(sibling fs.DirEntry) bool {
		return sibling.IsDir() && environmentName.MatchString(sibling.Name())
	}
	isTest := entry.IsDir() && slices.Contains(testFolders, name) && !slices.ContainsFunc(siblings, isEnvironment)
	switch {
	case s.options.Excludes(path):
		at.skipped = LeftOut{Path: path, Reason: AsExcluded}
	case s.ignored[filepath.Clean(path)]:
		at.skipped = LeftOut{Path: path, Reason: AsIgnored}
	case (isTest || isFixture) && !s.options.TestData && at.skipped.Path == "":
		at.skipped = LeftOut{Path: path, Reason: AsTestData}
	}
	return at
}

// scanFile sorts one file, or one link.
func (s *scanner) scanFile(path string, at place) {
	isUsable := (at.skipped.Path == "" || at.skipped.Reason == AsTestData) && !at.isFixture
	info, err := os.Stat(path)
	switch {
	case err != nil:
		// A link that leads nowhere matters only in the place of a template.
		if hasClusterctlName(path) && at.skipped.Path == "" {
			s.files = append(s.files, &file{path: path, err: err})
		}
		return
	case info.IsDir():
		if at.skipped.Path == "" && !manifest.IsHidden(path) && !gitref.IsBelow(manifest.CanonicalPath(path), manifest.CanonicalPath(s.options.Root)) {
			s.leftOut = append(s.leftOut, LeftOut{Path: path, Reason: AsLinkedDir})
		}
		return
	case !info.Mode().IsRegular():
		return
	case guess.IsExampleEnvFile(path) && isUsable:
		s.envFiles = append(s.envFiles, path)
		return
	case manifest.IsHidden(path):
		return
	case manifest.IsMiscasedKustomization(path) && at.skipped.Path == "":
		s.leftOut = append(s.leftOut, LeftOut{Path: path, Reason: AsMiscased})
		return
	case !manifest.IsManifest(path):
		return
	case slices.Contains(s.leftOut, at.skipped) && !isUsable:
		return
	}

	found := readFile(path)
	switch {
	case isSuite(found) && isUsable:
		s.suites = append(s.suites, path)
	case guess.IsE2EConfig(path, found.text) && isUsable:
		s.e2eConfigs = append(s.e2eConfigs, path)
	case at.skipped.Path != "":
		if !slices.Contains(s.leftOut, at.skipped) && (found.mayHaveRoot() || isSuite(found)) {
			s.leftOut = append(s.leftOut, at.skipped)
		}
	default:
		s.addManifest(found, at)
	}
}

// readFile reads a file. If that is no valid text, it keeps the bytes for the quick tests.
func readFile(path string) *file {
	text, err := manifest.ReadText(path)
	if err == nil {
		return &file{path: path, text: text}
	}

	found := &file{path: path, err: err}
	if info, statErr := os.Stat(path); statErr == nil && info.Size() <= manifest.MaxBytes {
		data, _ := os.ReadFile(path) //nolint:gosec // It is in the folder that the user named, and err says why it cannot be read.
		found.text = string(data)
	}
	return found
}

// isSuite reports whether a file is meant as a suite.
func isSuite(f *file) bool {
	hasName := strings.HasSuffix(strings.ToLower(f.path), manifest.SuiteSuffix)
	if hasName && (strings.Contains(f.text, "classcheck") || strings.Contains(f.text, "kind: Suite")) {
		return true
	}
	return strings.Contains(f.text, suite.APIVersion) && strings.Contains(f.text, "kind: Suite")
}

// addManifest sorts a file that is not left out.
func (s *scanner) addManifest(found *file, at place) {
	hasCRD := strings.Contains(found.text, "CustomResourceDefinition") && strings.Contains(found.text, "openAPIV3Schema")
	hasWebhooks := strings.Contains(found.text, "WebhookConfiguration") && strings.Contains(found.text, capiGroup)

	if at.chart != "" {
		if hasCRD && filepath.Base(filepath.Dir(found.path)) == "crds" {
			s.crdFiles = append(s.crdFiles, found)
		}
		return
	}

	if hasCRD || hasWebhooks {
		s.crdFiles = append(s.crdFiles, found)
	}
	// A CRD's text is large, and seldom has a Cluster beside it.
	if hasCRD && !strings.Contains(found.text, "apiVersion: "+capiGroup) {
		return
	}
	// clusterctl's metadata.yaml is no object, and need not have a kind.
	if strings.Contains(found.text, "releaseSeries:") && !mentionsRoot.MatchString(found.text) {
		return
	}

	mayHaveObject := strings.Contains(found.text, capiGroup) || strings.Contains(found.text, "Template") || strings.Contains(found.text, "clusterName:")
	isDamaged := found.err != nil || !strings.Contains(found.text, "kind")
	if (mayHaveObject && mentionsObject.MatchString(found.text)) || (hasClusterctlName(found.path) && (isDamaged || mentionsRoot.MatchString(found.text))) {
		s.files = append(s.files, found)
	}
}

// examples returns the files of example values, the best first. CI runs on those of an
// e2e configuration, so they are likelier to be current. Of equal ones, that nearest to the top wins.
func (s *scanner) examples() []string {
	byDepth := func(a, b string) int { return cmp.Compare(len(segments(a)), len(segments(b))) }
	slices.SortStableFunc(s.e2eConfigs, byDepth)
	slices.SortStableFunc(s.envFiles, byDepth)
	return slices.Concat(s.e2eConfigs, s.envFiles)
}

// segments returns the names in a path.
func segments(path string) []string {
	return strings.Split(filepath.ToSlash(filepath.Clean(path)), "/")
}
