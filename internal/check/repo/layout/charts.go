package layout

import (
	"compress/gzip"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/classcheck/classcheck/internal/input/manifest"
)

// chartUnits returns a unit for each chart that may give a Cluster or a class. As in chart-testing, a chart
// that has files of values in its folder ci is rendered with each of those, and not without. So is one with files such as values-prod.yaml.
func (l *Layout) chartUnits(charts []string, values Values) []*Unit {
	var units []*Unit
	for _, chart := range charts {
		if !chartMayHaveRoot(chart) {
			if lacksDependencies(chart) {
				l.leaveOut(chart, AsUnfetched)
			}
			continue
		}

		ciValues, _ := filepath.Glob(filepath.Join(chart, "ci", "*-values.yaml")) // The pattern is valid unless the chart's name has a bracket.
		if len(ciValues) == 0 {
			ciValues, _ = filepath.Glob(filepath.Join(chart, "values-*.yaml"))
		}
		if len(ciValues) == 0 {
			units = append(units, &Unit{Path: chart, name: chart, kind: chartUnit, Values: values})
		}
		for _, path := range ciValues {
			withFile := values
			withFile.Helm.Values = slices.Concat([]string{path}, values.Helm.Values)
			units = append(units, &Unit{Path: chart, name: path, kind: chartUnit, Values: withFile})
		}
	}
	return units
}

// mentionsCoreVersion is a quick test for an API version of Cluster API's own group, but not for a label that is spelled like one.
var mentionsCoreVersion = regexp.MustCompile(`(?m)(^|[\s"'\x00])cluster\.x-k8s\.io/(\{\{|v\d\w*([^\w:]|$))`)

// chartMayHaveRoot reports whether a chart, or one that it holds, names Cluster API's group and the kind or the fields of a root.
// It may have the API version in a helper, and the kind in a template.
func chartMayHaveRoot(chart string) bool {
	hasGroup := false
	hasKind := false
	// What cannot be read here cannot be rendered either.
	_ = filepath.WalkDir(chart, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return nil //nolint:nilerr // The search goes on elsewhere.
		}

		text := textInChart(path)
		if !strings.Contains(text, "kind: CustomResourceDefinition") || filepath.Ext(path) == ".tgz" {
			hasGroup = hasGroup || (strings.Contains(text, capiGroup) && mentionsCoreVersion.MatchString(text))
			hasKind = hasKind || mentionsRoot.MatchString(text) || strings.Contains(text, "\n  controlPlaneRef:")
		}
		return nil
	})
	return hasGroup && hasKind
}

// textInChart returns the text of a chart's template. For a packed chart it returns the archive, which has its files' texts as they are.
func textInChart(path string) string {
	if manifest.IsManifest(path) || filepath.Ext(path) == ".tpl" {
		return readFile(path).text
	}
	if filepath.Ext(path) != ".tgz" {
		return ""
	}

	packed, err := os.Open(path) //nolint:gosec // It is in the folder that the user named.
	if err != nil {
		return ""
	}
	defer packed.Close() //nolint:errcheck // It is only read.

	archive, err := gzip.NewReader(packed)
	if err != nil {
		return ""
	}
	data, _ := io.ReadAll(io.LimitReader(archive, manifest.MaxBytes)) // A part is enough for the quick tests.
	return string(data)
}

// lacksDependencies reports whether a chart lists dependencies, and has no folder for them.
func lacksDependencies(chart string) bool {
	_, err := os.Stat(filepath.Join(chart, "charts"))
	return err != nil && strings.Contains(readFile(filepath.Join(chart, manifest.ChartFile)).text, "repository:")
}
