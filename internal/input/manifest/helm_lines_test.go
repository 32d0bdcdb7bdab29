package manifest

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestMatchLines(t *testing.T) {
	tests := map[string]struct {
		template, rendered string
		want               []int
	}{
		"a value":     {"a: 1\nb: {{ .Values.b }}\nc: 3", "a: 1\nb: 2\nc: 3", []int{1, 2, 3}},
		"a condition": {"a: 1\n{{- if .Values.b }}\nb: 2\n{{- end }}\nc: 3", "a: 1\nc: 3", []int{1, 5}},
		"a loop":      {"list:\n{{- range .Values.list }}\n- name: {{ . }}\n{{- end }}", "list:\n- name: a\n- name: b", []int{1, 3, 3}},
		"many lines":  {"map:\n  {{- toYaml .Values.map | nindent 2 }}\nc: 3", "map:\n  a: 1\n  b: 2\nc: 3", []int{1, 2, 2, 3}},
		"no template": {"", "a: 1", []int{0}},
	}
	for name, test := range tests {
		NewWithT(t).Expect(matchLines(test.template, test.rendered)).To(Equal(test.want), name)
	}
}
