package suite

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/classcheck/classcheck/internal/check/expect"
	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
	"github.com/classcheck/classcheck/internal/model/redact"
	"github.com/classcheck/classcheck/internal/safefile"
)

const (
	// allRoles stands for every object in a test's list of snapshot roles.
	allRoles       = "*"
	snapshotKind   = "Snapshot"
	snapshotHeader = "# Written by `classcheck test --update`.\n"
	// maxSlugLength is the most bytes of a test's name that go into the name of its snapshot.
	maxSlugLength = 100
)

// notInSlug matches what a slug cannot have: all but letters, digits and dots.
var notInSlug = regexp.MustCompile(`[^\pL\pN.]+`)

// snapshotFolder returns the folder with the snapshots of one suite.
func snapshotFolder(suiteFile string) string {
	suiteName := strings.TrimSuffix(filepath.Base(suiteFile), manifest.SuiteSuffix)
	return filepath.Join(filepath.Dir(suiteFile), manifest.SnapshotFolder, suiteName)
}

// snapshotFile returns the path of the case's snapshot. It is empty for a case that has none.
func (c *Case) snapshotFile() string {
	if len(c.test.Snapshot) == 0 {
		return ""
	}
	return filepath.Join(snapshotFolder(c.File), slugOf(c.Name)+".yaml")
}

// slugOf turns the name of a case into the name of a file: "Big [cores=8]" becomes "big-cores-8".
func slugOf(name string) string {
	slug := notInSlug.ReplaceAllString(strings.ToLower(name), "-")
	slug = strings.Trim(slug, "-.")
	if slug != "" && len(slug) <= maxSlugLength {
		return slug
	}

	// A slug that is empty or has to be cut could be that of another case, so it gets a hash of the whole name.
	start := strings.ToValidUTF8(slug[:min(len(slug), maxSlugLength)], "")
	return fmt.Sprintf("%s%.4x", start, sha256.Sum256([]byte(name)))
}

// checkSnapshot compares the objects with the case's snapshot.
// If mayWrite is set, it writes the snapshot in place of failing.
func (j *judge) checkSnapshot(mayWrite bool) {
	position := j.locate("snapshot")
	file := j.result.snapshotFile()

	objects, err := j.snapshotObjects()
	if err != nil {
		j.fail(position, "%v", err)
		return
	}
	got := redactEach(j.secrets.Labelled(), objects)

	stored, err := readSnapshot(file)
	switch {
	case err == nil && model.Equal(stored.Object["objects"], got):
	case mayWrite:
		if err := writeSnapshot(j.result.File, file, got); err != nil {
			j.result.Status = Unjudged
			j.fail(position, "%v", err)
			return
		}
		j.result.Wrote = file
	case errors.Is(err, fs.ErrNotExist):
		j.fail(position, "there is no snapshot %s; write it with --update", file)
	case err != nil:
		j.fail(position, "%v", err)
	default:
		j.compareSnapshot(stored, objects)
	}
}

// snapshotObjects returns the objects that belong in the case's snapshot, by role.
// Coverage counts all their fields as checked. A role that selects nothing is an error.
func (j *judge) snapshotObjects() (map[string]any, error) {
	printed := j.printedTopology()
	byRole := map[string]any{}

	for _, role := range j.result.test.Snapshot {
		objects := printed.Objects
		if role != allRoles {
			objects = printed.Select(model.Role(role))
		}
		if len(objects) == 0 {
			return nil, printed.NoSuchRole(model.Role(role))
		}

		for _, object := range objects {
			byRole[string(object.Role)] = object.Object
			j.result.observed.recordChecked(j.topology.Trace().Of(object.Role), nil)
		}
	}
	return byRole, nil
}

// redactEach returns the objects without the values of Secrets, under the same roles.
func redactEach(secrets redact.Redactor, byRole map[string]any) map[string]any {
	redacted := map[string]any{}
	for role, object := range byRole {
		redacted[role] = redact.Copy(secrets, object)
	}
	return redacted
}

// compareSnapshot fails for each difference between a snapshot and the objects, at its line in the snapshot.
func (j *judge) compareSnapshot(stored *manifest.Object, objects map[string]any) {
	j.execution.runner.addTexts(stored.File)
	storedObjects, _ := stored.Object["objects"].(map[string]any)

	// A snapshot from before marks had labels is compared in the way in which it was written.
	secrets := j.secrets.Labelled()
	if redact.HasOnlyBareMarks(model.JSON(storedObjects)) {
		secrets = j.secrets.ExactOnly()
	}
	// The snapshot is redacted too, because it may have been written when fewer values were hidden.
	want := redactEach(secrets, storedObjects)
	got := redactEach(secrets, objects)

	roles := slices.AppendSeq(slices.Collect(maps.Keys(want)), maps.Keys(got))
	slices.Sort(roles)

	for _, role := range slices.Compact(roles) {
		objectPath := fieldpath.Keys("objects", role)
		switch {
		case want[role] == nil:
			j.fail(stored.Locate(objectPath), "%s: the object is not in the snapshot", role)
		case got[role] == nil:
			j.fail(stored.Locate(objectPath), "%s: the object is only in the snapshot", role)
		default:
			differences := expect.Compare(nil, want[role], got[role])
			for _, failure := range expect.Report(expect.Match{}, differences) {
				position := stored.Locate(objectPath.Join(failure.Field))
				j.failOnObject(position, model.Role(role), failure)
			}
		}
	}
}

// readSnapshot reads a file, and makes sure that it is a snapshot.
func readSnapshot(file string) (*manifest.Object, error) {
	stored, err := manifest.ReadOwn(file)
	if err != nil {
		return nil, err
	}
	if stored.GetAPIVersion() != APIVersion || stored.GetKind() != snapshotKind {
		return nil, fmt.Errorf("%s is no %s %s", file, APIVersion, snapshotKind)
	}
	return stored, nil
}

// writeSnapshot stores objects by their roles in a snapshot of a suite, whole or not at all.
func writeSnapshot(suiteFile, file string, objects map[string]any) error {
	if err := checkOwnership(suiteFile, file); err != nil {
		return err
	}

	data, err := model.YAML(struct {
		APIVersion string         `json:"apiVersion"`
		Kind       string         `json:"kind"`
		Objects    map[string]any `json:"objects"`
	}{APIVersion: APIVersion, Kind: snapshotKind, Objects: objects})
	if err != nil {
		return err
	}
	return safefile.Write(file, append([]byte(snapshotHeader), data...), 0o644)
}
