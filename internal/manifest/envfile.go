package manifest

import (
	"strings"

	"github.com/joho/godotenv"
)

// ReadEnvFile reads KEY=VALUE lines, with export, quotes and comments as in a shell.
func ReadEnvFile(name string) (map[string]string, error) {
	file, err := openText(name)
	if err != nil {
		return nil, err
	}
	lines := strings.SplitAfter(file.Text+"\n", "\n")
	values, err := godotenv.Unmarshal(strings.Join(lines, ""))
	if err == nil {
		return values, nil
	}
	// The library's error has no line and quotes the file, which holds credentials.
	sound := len(lines)
	for ; err != nil; _, err = godotenv.Unmarshal(strings.Join(lines[:sound], "")) {
		sound--
	}
	return nil, fault(file.position(sound+1), "this is not KEY=VALUE, or a quote is not closed")
}
