package convert

import (
	"regexp"
	"slices"
	"strings"
)

// The functions in this file turn the maps of arguments in a Go template into lists.
//
// Cluster API sorts the arguments of a map by name. So a list has to come out sorted for every value of the
// variables, and not only for those that the proof tries.

var (
	// argumentsKey captures the indentation of a line that starts a map of arguments.
	argumentsKey = regexp.MustCompile(`^( *)(extraArgs|kubeletExtraArgs):\s*(#.*)?$`)
	// argumentLine captures the indentation, the name and the value of one argument.
	argumentLine = regexp.MustCompile(`^( *)("[^"]+"|'[^']+'|[\w.-]+|\{\{[^{}]*\}\}): +([^|>\s].*)$`)
	// controlLine matches a line that only steers a template.
	controlLine = regexp.MustCompile(`^\s*(\{\{-?\s*(if|else|range|with|end)\b[^{}]*\}\}\s*)+$`)
	// controlWord captures the keyword of one such action.
	controlWord = regexp.MustCompile(`\{\{-?\s*(if|else|range|with|end)\b`)
	// rangeOverMap captures the variable for the key in a range.
	rangeOverMap = regexp.MustCompile(`\brange\s+(\$\w+)\s*,`)
)

// withArgumentLists rewrites each map of arguments in a template as a list. isWhole says that all of the template is such a map.
func withArgumentLists(template string, isWhole bool) (string, bool) {
	lines := strings.Split(strings.TrimSuffix(template, "\n"), "\n")
	if isWhole {
		list, isConverted := argumentList(lines)
		return strings.Join(list, "\n") + "\n", isConverted
	}

	var rewritten []string
	for i := 0; i < len(lines); i++ {
		rewritten = append(rewritten, lines[i])
		match := argumentsKey.FindStringSubmatch(lines[i])
		if match == nil {
			continue
		}

		end := i + 1
		for next := end; next < len(lines) && (controlLine.MatchString(lines[next]) || strings.HasPrefix(lines[next], match[1]+" ")); next++ {
			end = next + 1
		}
		list, isConverted := argumentList(lines[i+1 : end])
		if !isConverted {
			return template, false
		}
		rewritten = append(rewritten, list...)
		i = end - 1
	}

	if slices.Equal(rewritten, lines) {
		return template, true
	}
	return strings.Join(rewritten, "\n") + "\n", true
}

// A piece is some lines of the new list: an argument, or a line that steers the template.
type piece struct {
	// name is that of the argument. It is empty for a line that steers.
	name, text string
	// keywords are those of a line that steers.
	keywords []string
}

// argumentList rewrites the lines of one map. It is false unless the result is sure to be sorted by name.
func argumentList(lines []string) ([]string, bool) {
	pieces, isRead := readPieces(lines)
	if !isRead {
		return nil, false
	}

	pieces = sortPieces(pieces)
	var list []string
	for _, each := range pieces {
		list = append(list, each.text)
	}
	return list, isAlwaysSorted(pieces)
}

// readPieces returns a piece for each argument and each line that steers, with the comments above it. It is false for any other line.
func readPieces(lines []string) ([]piece, bool) {
	var pieces []piece
	comments := ""
	for _, line := range lines {
		match := argumentLine.FindStringSubmatch(line)
		trimmed := strings.TrimSpace(line)
		switch {
		case trimmed == "" || strings.HasPrefix(trimmed, "#"):
			comments += line + "\n"
			continue
		case controlLine.MatchString(line):
			control := piece{text: comments + line}
			for _, word := range controlWord.FindAllStringSubmatch(line, -1) {
				control.keywords = append(control.keywords, word[1])
			}
			pieces = append(pieces, control)
		case match == nil:
			return nil, false
		default:
			text := comments + match[1] + "- name: " + match[2] + "\n" + match[1] + "  value: " + match[3]
			pieces = append(pieces, piece{name: strings.Trim(match[2], `"'`), text: text})
		}
		comments = ""
	}
	return pieces, true
}

// blockLength returns how many pieces the block has that starts at the first, or 0 if no whole block starts there.
func blockLength(pieces []piece) int {
	depth := 0
	for i, each := range pieces {
		for _, keyword := range each.keywords {
			switch {
			case depth == 0 && (keyword == "end" || keyword == "else"):
				return 0
			case keyword == "end":
				depth--
			case keyword != "else":
				depth++
			}
		}
		if depth == 0 {
			return i + 1
		}
	}
	return 0
}

// sortPieces sorts arguments and whole blocks by name, also inside the blocks. Nothing moves past an else, or out of its block.
func sortPieces(pieces []piece) []piece {
	firstName := func(block []piece) string {
		index := slices.IndexFunc(block, func(each piece) bool { return each.name != "" })
		return block[max(index, 0)].name
	}

	var sorted []piece
	var run [][]piece
	flush := func() {
		slices.SortStableFunc(run, func(a, b []piece) int { return strings.Compare(firstName(a), firstName(b)) })
		sorted = append(sorted, slices.Concat(run...)...)
		run = nil
	}

	for len(pieces) > 0 {
		length := blockLength(pieces)
		switch length {
		case 0:
			flush()
			sorted = append(sorted, pieces[0])
		case 1:
			run = append(run, pieces[:1])
		default:
			run = append(run, slices.Concat(pieces[:1], sortPieces(pieces[1:length-1]), pieces[length-1:length]))
		}
		pieces = pieces[max(length, 1):]
	}
	flush()
	return sorted
}

// isAlwaysSorted reports whether the names ascend, whichever branches a template takes.
func isAlwaysSorted(pieces []piece) bool {
	arguments := slices.DeleteFunc(slices.Clone(pieces), func(each piece) bool { return each.name == "" })
	isComputed := func(each piece) bool { return strings.Contains(each.name, "{{") }
	if slices.ContainsFunc(arguments, isComputed) {
		return len(arguments) == 1 && !isRepeatedInAnyOrder(arguments[0].name, pieces)
	}

	// A branch starts with the highest name before its block, and the block ends with the highest of any branch.
	type block struct{ before, highest string }
	var open []block
	highest := ""
	for _, each := range pieces {
		if each.name != "" && each.name <= highest {
			return false
		}
		highest = max(highest, each.name)

		for _, keyword := range each.keywords {
			last := len(open) - 1
			switch {
			case keyword != "else" && keyword != "end":
				open = append(open, block{before: highest})
			case last < 0:
				// The block began above the map.
			case keyword == "else":
				open[last].highest = max(open[last].highest, highest)
				highest = open[last].before
			default:
				highest = max(open[last].highest, highest)
				open = open[:last]
			}
		}
	}
	return true
}

// isRepeatedInAnyOrder reports whether a range repeats a computed name, and that is not the key of a map. Go sorts only those.
func isRepeatedInAnyOrder(name string, pieces []piece) bool {
	return slices.ContainsFunc(pieces, func(each piece) bool {
		if !slices.Contains(each.keywords, "range") {
			return false
		}
		match := rangeOverMap.FindStringSubmatch(each.text)
		return match == nil || strings.TrimSuffix(strings.Trim(name, "{} "), " | quote") != match[1]
	})
}
