package manifest

import (
	"errors"
	"regexp"
	"strings"
)

// envSpace is what counts as a space in an env file. Text pasted from a web page has no-break spaces.
const envSpace = " \t\v\f\u0085\u00a0"

var (
	// envFiller matches the spaces, line ends and comments between two assignments.
	envFiller = regexp.MustCompile(`^(?:[\n` + envSpace + `]|#.*)*`)
	// envKey matches the start of an assignment, up to its = or colon. It captures the word export, and the key.
	envKey = regexp.MustCompile(`^(export[` + envSpace + `]+)?([\pL\pN_.]+)[` + envSpace + `]*(:?=|:)`)
	// envComment matches the comment after a value that has no quotes.
	envComment = regexp.MustCompile(`[` + envSpace + `]#.*`)
	// envFurtherCommand matches what a shell does not take for a part of the value in a line with export.
	envFurtherCommand = regexp.MustCompile(`\s[A-Za-z_]\w*=|;$|\s\\$`)
	// envBlock matches what follows the colon in YAML if the value is on the next lines.
	envBlock = regexp.MustCompile(`^[ \t]+[|>][-+\d]{0,2}[ \t]*(#.*)?\n+[ \t]`)
)

// The errors of an env file. None quotes the file, which holds credentials.
var (
	errEnvSyntax     = errors.New("this is not KEY=VALUE, or a quote is not closed")
	errEnvReference  = errors.New("a $ here can only name a key from an earlier line, as $KEY or ${KEY}; for a literal $, use single quotes")
	errEnvCommand    = errors.New("classcheck runs no command from an env file; give the result with --env, or use single quotes for the text itself")
	errEnvAfterQuote = errors.New(`more follows the closing quote; quote the whole value, and write \" for a double quote in double quotes`)
	errEnvAmbiguous  = errors.New("a shell would not take all of this line for the value; put the value in quotes")
	errEnvBlock      = errors.New("an env file has no YAML blocks; put a value of several lines in quotes")
	errEnvTooLarge   = errors.New(tooLargeWithValues)
)

// ReadEnvFile reads a file of KEY=VALUE lines, a clusterctl.yaml or an e2e configuration file.
// It runs nothing, and does not look at the environment.
//
// A value in quotes is read as a shell reads it. Any other value is the rest of its line, as in
// a dotenv file, so it may hold spaces, quotes and backslashes.
func ReadEnvFile(name string) (map[string]string, error) {
	return new(Streams).ReadEnvFile(name)
}

// ReadEnvFile is like the function of that name, but reads a pipe only once.
func (s *Streams) ReadEnvFile(name string) (map[string]string, error) {
	file, err := s.open(name)
	if err != nil {
		return nil, err
	}
	return parseValuesFile(file)
}

// ReadExampleValues is ReadEnvFile for a file that the user has not named, and that may be a shell script.
// It passes over each line that it cannot read, and returns no values for a file that it cannot open.
func ReadExampleValues(name string) map[string]string {
	file, err := openText(name)
	if err != nil {
		return nil
	}
	if values, err := parseValuesFile(file); err == nil {
		return values
	}

	reader := envReader{values: map[string]string{}}
	for line := range strings.Lines(file.Text) {
		reader.rest = newEnvText(line)
		reader.skip(len(envFiller.FindString(line)))
		_ = reader.readAssignment() // A line that is no plain assignment gives no value.
	}
	return reader.values
}

// An envReader goes through an env file, one assignment at a time.
type envReader struct {
	// rest is the text that has not been read.
	rest envText
	// values are those of the assignments so far.
	values map[string]string
	// copied counts the bytes that references have copied, since each line can double a value.
	copied int
}

// parseEnvFile returns the values in a file. It stops at the first line that it cannot read.
func parseEnvFile(file *File) (map[string]string, error) {
	reader := envReader{rest: newEnvText(file.Text), values: map[string]string{}}
	for {
		reader.skip(len(envFiller.FindString(reader.rest.written)))
		if reader.rest.written == "" {
			return reader.values, nil
		}

		offset := len(file.Text) - len(reader.rest.written)
		if err := reader.readAssignment(); err != nil {
			line := 1 + strings.Count(file.Text[:offset], "\n")
			return nil, reject(file.position(line), err.Error())
		}
	}
}

// skip moves past some bytes.
func (r *envReader) skip(count int) {
	r.rest = r.rest.slice(count, len(r.rest.written))
}

// readAssignment reads one key and its value.
func (r *envReader) readAssignment() error {
	match := envKey.FindStringSubmatch(r.rest.written)
	// Make's := would otherwise be read as a colon, and a value that starts with =.
	if match == nil || match[3] == ":=" {
		return errEnvSyntax
	}
	r.skip(len(match[0]))
	if match[3] == ":" && envBlock.MatchString(r.rest.written) {
		return errEnvBlock
	}

	isExported := match[1] != ""
	value, err := r.readValue(isExported)
	if err != nil {
		return err
	}
	r.values[match[2]] = value
	return nil
}

// readValue reads what follows the = of an assignment.
func (r *envReader) readValue(isExported bool) (string, error) {
	indent := len(r.rest.written) - len(strings.TrimLeft(r.rest.written, envSpace))
	start := r.rest.written[indent:]
	if strings.HasPrefix(start, `"`) || strings.HasPrefix(start, "'") {
		r.skip(indent)
		return r.readQuoted()
	}

	line, _, _ := strings.Cut(r.rest.written, "\n")
	value := strings.Trim(envComment.ReplaceAllString(line, ""), envSpace)
	if strings.HasPrefix(value, "$'") || isExported && envFurtherCommand.MatchString(value) {
		return "", errEnvAmbiguous
	}

	text := r.rest.slice(indent, indent+len(value))
	r.skip(len(line))
	return r.expandUnquoted(text)
}
