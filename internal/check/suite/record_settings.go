package suite

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/redact"
)

// newTest returns a test that gets to the trial's Cluster, and that expects nothing yet. It is named after the change.
func (t Trial) newTest(change input.Settings, secrets redact.Redactor) Test {
	test := Test{Name: nameOfChange(change, secrets), Settings: settingsFor(change, secrets)}

	switch {
	case t.Original.MadeUp.Whole:
		test.NewCluster = t.Original.Class.GetName()
		test.Settings = settingsOfWholeCluster(t.Edited, secrets)
		test.Name = test.NewCluster + ": " + test.Name
	case t.HasOthers:
		test.Cluster = t.Original.FullName()
		test.Name = test.Cluster + ": " + test.Name
	}

	test.Env = map[string]Text{}
	for name, value := range t.Env {
		if !secrets.Hides(value) {
			test.Env[name] = Text(value)
		}
	}
	return test
}

// settingsOfWholeCluster returns the settings that turn a test's newCluster into a given Cluster.
// They leave nothing to be made up, so the test stays the same when the class's schemas change.
func settingsOfWholeCluster(cluster *input.Cluster, secrets redact.Redactor) Settings {
	own := cluster.Settings()
	settings := settingsFor(own.Since(cluster.Class.MadeUpCluster().Settings()), secrets)
	settings.Version = own.Version

	settings.AddWorkers = map[string]Worker{}
	for _, role := range cluster.Workers() {
		settings.AddWorkers[string(role)] = Worker{Class: cluster.WorkerClass(role), Replicas: (*Number)(own.Replicas[role])}
		delete(settings.Replicas, string(role))
	}
	return settings
}

// settingsFor returns a change in the format of suites. The values of Secrets are hidden.
func settingsFor(change input.Settings, secrets redact.Redactor) Settings {
	settings := Settings{Version: change.Version, Replicas: map[string]*Number{}, Overrides: map[string]map[string]Value{}}
	for role, replicas := range change.Replicas {
		settings.Replicas[string(role)] = (*Number)(replicas)
	}

	for role, variables := range change.Variables {
		values := map[string]Value{}
		for name, value := range variables {
			values[name] = Value(model.JSON(redact.Copy(secrets, value)))
		}

		if role == model.RoleCluster {
			settings.Variables = values
		} else {
			settings.Overrides[string(role)] = values
		}
	}
	return settings
}

// nameOfChange lists a change as NAME=VALUE pairs. Long values are cut, and then a hash of the
// whole change follows, because two tests of a suite must not have the same name.
func nameOfChange(change input.Settings, secrets redact.Redactor) string {
	values := map[string]any{}
	if change.Version != "" {
		values["Kubernetes version"] = change.Version
	}
	for role, replicas := range change.Replicas {
		values[string(role)+" replicas"] = replicas
	}
	for role, variables := range change.Variables {
		prefix := string(role) + " "
		if role == model.RoleCluster {
			prefix = ""
		}
		for name, value := range variables {
			values[prefix+name] = redact.Copy(secrets, value)
		}
	}

	var pairs []string
	isCut := false
	for _, name := range slices.Sorted(maps.Keys(values)) {
		brief := model.Brief(values[name])
		isCut = isCut || brief != model.JSON(values[name])
		pairs = append(pairs, name+"="+brief)
	}

	name := cmp.Or(strings.Join(pairs, ", "), "the Cluster as it is")
	if isCut {
		return fmt.Sprintf("%s (%.4x)", name, sha256.Sum256([]byte(model.JSON(values))))
	}
	return name
}
