package fieldpath

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
)

// firstStep matches a step at the start of a text. Its groups are a plain key, an index, and a key in quotes.
var firstStep = regexp.MustCompile(`^(?:\.([^.\[\]]+)|\[([0-9]{1,9})\]|\[("(?:[^"\\]|\\.)*")\])`)

// Parse reads a path that starts with a plain key, such as disks[0].size or tags["example.com/team"].
// It is the reverse of String. A path names one place, so it has no wildcards or filters.
func Parse(text string) (Path, error) {
	var path Path
	for rest := "." + text; rest != ""; {
		match := firstStep.FindStringSubmatch(rest)
		if match == nil {
			return nil, fmt.Errorf(`%q is not a path such as disks[0].size or tags["example.com/team"]`, text)
		}
		rest = rest[len(match[0]):]

		switch plain, digits, quoted := match[1], match[2], match[3]; {
		case plain != "":
			path = path.Child(plain)
		case digits != "":
			index, _ := strconv.Atoi(digits) // It is a few digits.
			path = path.Item(index)
		default:
			var key string
			if err := json.Unmarshal([]byte(quoted), &key); err != nil {
				return nil, fmt.Errorf("the key %s: %w", quoted, err)
			}
			path = path.Child(key)
		}
	}
	return path, nil
}
