package builder

import (
	"maps"
	"slices"
)

// appendCopy is append, except that it never writes to the array behind list. Other copies of a
// builder share that array.
func appendCopy[T any](list []T, more ...T) []T {
	return append(slices.Clip(list), more...)
}

// withEntry returns a copy of a map, with one entry set. Other copies of a builder share the original.
func withEntry(entries map[string]string, key, text string) map[string]string {
	changed := make(map[string]string, len(entries)+1)
	maps.Copy(changed, entries)
	changed[key] = text
	return changed
}
