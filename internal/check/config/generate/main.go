// Command generate writes the JSON Schemas with which editors complete and check *.test.yaml files and .classcheck.yaml.
package main

import (
	"encoding/json"
	"errors"
	"log"
	"os"
	"path/filepath"
	"reflect"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/classcheck/classcheck/internal/check/config"
	"github.com/classcheck/classcheck/internal/check/suite"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: generate FOLDER")
	}
	err := errors.Join(
		writeSchema[suite.File](filepath.Join(os.Args[1], "suite.json"), "Suite", "classcheck suite"),
		writeSchema[config.File](filepath.Join(os.Args[1], "config.json"), config.Kind, "classcheck configuration"),
	)
	if err != nil {
		log.Fatal(err)
	}
}

// writeSchema derives the schema from a type and its tags, and writes it to a file.
func writeSchema[Format any](file, kind, title string) error {
	// To some readers of YAML, a bare off is false.
	severities := []any{false}
	for _, severity := range config.Severities {
		severities = append(severities, severity)
	}

	// These types take other JSON than their Go types suggest.
	typeSchemas := map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[suite.Value]():     {},
		reflect.TypeFor[suite.Text]():      {Types: []string{"string", "integer"}},
		reflect.TypeFor[config.Severity](): {Enum: severities},
		// A matrix's placeholder may stand in place of a number.
		reflect.TypeFor[suite.Number](): {Types: []string{"integer", "string"}, Pattern: `^\$\{\{.*\}\}$`},
	}
	schema, err := jsonschema.For[Format](&jsonschema.ForOptions{TypeSchemas: typeSchemas})
	if err != nil {
		return err
	}

	schema.Schema = "https://json-schema.org/draft/2020-12/schema"
	schema.Title = title
	schema.Properties["apiVersion"].Enum = []any{suite.APIVersion}
	schema.Properties["kind"].Enum = []any{kind}

	data, err := json.MarshalIndent(schema, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(file, append(data, '\n'), 0o644) //nolint:gosec // It is a source file, readable by all, and go:generate names it.
}
