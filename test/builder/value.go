package builder

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	utiljson "k8s.io/apimachinery/pkg/util/json"
)

// A jsonValue is a value that was marshalled when the caller gave it, so that the caller may go on
// changing the original. A builder's methods return no error, so it keeps any error until Build.
type jsonValue struct {
	raw string
	err error
}

// marshal takes a snapshot of a value.
func marshal(value any) jsonValue {
	raw, err := json.Marshal(value)
	if err != nil {
		return jsonValue{err: err}
	}

	// This package's types have no exported fields, so JSON would quietly write {} for them.
	found := findOwnType(reflect.ValueOf(value), map[visit]bool{})
	if found == reflect.TypeFor[Source]() {
		return jsonValue{err: errors.New("FromVariable and FromTemplate work only as the whole value of Add or Replace, " +
			"with no pointer, map, list or struct around them; to mix text and variables, write one FromTemplate")}
	}
	if found != nil {
		return jsonValue{err: fmt.Errorf("a %s is not a JSON value", found)}
	}
	return jsonValue{raw: string(raw)}
}

// toJSON returns a new copy of the value.
func (v jsonValue) toJSON() apiextensionsv1.JSON {
	return apiextensionsv1.JSON{Raw: []byte(v.raw)}
}

// decode writes a new copy of the value to a pointer, with whole numbers as int64.
func (v jsonValue) decode(into any) error {
	if v.err != nil {
		return v.err
	}
	return utiljson.Unmarshal([]byte(v.raw), into)
}

// A visit identifies a pointer, a map or a slice that findOwnType has seen, so that a cycle ends.
type visit struct {
	valueType reflect.Type
	address   uintptr
	length    int
}

// findOwnType returns the type of a struct of this package that is anywhere in a value, or nil.
func findOwnType(value reflect.Value, seen map[visit]bool) reflect.Type {
	if !value.IsValid() {
		return nil
	}
	valueType := value.Type()
	if valueType.Kind() == reflect.Pointer {
		valueType = valueType.Elem()
	}
	if valueType.Kind() == reflect.Struct && valueType.PkgPath() == reflect.TypeFor[Source]().PkgPath() {
		return valueType
	}
	if !markVisited(value, seen) {
		return nil
	}

	for _, part := range partsOf(value) {
		if found := findOwnType(part, seen); found != nil {
			return found
		}
	}
	return nil
}

// markVisited records a pointer, a map or a slice in seen. It returns false if it was there already.
func markVisited(value reflect.Value, seen map[visit]bool) bool {
	kind := value.Kind()
	if kind != reflect.Pointer && kind != reflect.Map && kind != reflect.Slice {
		return true
	}

	key := visit{valueType: value.Type(), address: value.Pointer()}
	if kind == reflect.Slice {
		key.length = value.Len()
	}
	if seen[key] {
		return false
	}
	seen[key] = true
	return true
}

// partsOf returns the values directly inside a value that JSON would write.
func partsOf(value reflect.Value) []reflect.Value {
	var parts []reflect.Value
	switch value.Kind() {
	case reflect.Pointer, reflect.Interface:
		parts = append(parts, value.Elem())
	case reflect.Map, reflect.Slice, reflect.Array:
		for _, item := range value.Seq2() {
			parts = append(parts, item)
		}
	case reflect.Struct:
		for field, content := range value.Fields() {
			if (field.IsExported() || field.Anonymous) && field.Tag.Get("json") != "-" {
				parts = append(parts, content)
			}
		}
	default:
	}
	return parts
}
