package lint

import "testing"

func TestNeverEnabled(t *testing.T) {
	mode, name := schemas{"v": "{type: string, enum: [fast, safe]}"}, schemas{"v": "type: string"}
	check(t, "never-enabled", map[string]fixture{
		"no braces":               {variables: name, patches: patches(withoutBraces("p", ".v").Add(text, "x")), want: says("the text has no {{ }}")},
		"false":                   {patches: enabledIf("false"), want: says("warning: patch \"p\": enabledIf: the patch is switched off")},
		"not in the enum":         {variables: mode, patches: enabledIf(`{{ eq .v "Fast" }}`), want: says("only results such as false")},
		"the string true":         {variables: name, patches: enabledIf(`{{ if .v }}"true"{{ end }}`), want: says(`such as "true", nothing`)},
		"another word":            {variables: name, patches: enabledIf("{{ if .v }}enabled{{ end }}"), want: says("never enabled")},
		"a list":                  {variables: schemas{"v": "{type: array, items: {type: string}}"}, patches: enabledIf("{{ .v }}"), want: says("never enabled")},
		"a string with content":   {variables: name, values: values{"v": "http://proxy"}, patches: enabledIf("{{ .v }}"), want: says("never enabled")},
		"a contradiction":         {variables: schemas{"v": "type: boolean"}, patches: enabledIf("{{ and .v (not .v) }}"), want: says("never enabled")},
		"no word for true":        {patches: enabledIf(`{{ if semverCompare ">= 1.30" .builtin.machineDeployment.version }}enabled{{ end }}`), want: says("no branch gives true")},
		"a version without its v": {patches: enabledIf(`{{ eq .builtin.machineDeployment.version "1.34.1" }}`), want: says("never enabled")},
		"above the maximum":       {variables: schemas{"v": "{type: integer, default: 1, maximum: 4}"}, patches: enabledIf("{{ gt (int .v) 8 }}"), want: says("never enabled")},
		"no such worker class":    {patches: enabledIf(`{{ eq .builtin.machineDeployment.class "gpus" }}`), want: says("never enabled")},

		"an enum's member":               {variables: mode, patches: enabledIf(`{{ eq .v "safe" }}`)},
		"any string":                     {variables: name, patches: enabledIf(`{{ eq .v "special" }}`)},
		"a string as a flag":             {variables: name, values: values{"v": "false"}, patches: enabledIf("{{ .v }}")},
		"a number":                       {variables: schemas{"v": "{type: integer, default: 1}"}, patches: enabledIf("{{ eq .v 7.0 }}")},
		"a range of numbers":             {variables: schemas{"v": "{type: integer, default: 1, maximum: 16}"}, patches: enabledIf("{{ and (gt .v 8.0) (lt .v 10.0) }}")},
		"an unused worker class":         {patches: enabledIf(`{{ eq .builtin.machineDeployment.class "gpu" }}`)},
		"a later version":                {patches: enabledIf(`{{ semverCompare ">= 1.99" .builtin.machineDeployment.version }}`)},
		"a word that YAML reads as true": {variables: name, patches: enabledIf("{{ if .v }}yes{{ end }}")},
	})
}
