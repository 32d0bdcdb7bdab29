package yamledit

import (
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

func TestRewrite(t *testing.T) {
	keys := fieldpath.Keys
	tests := map[string]struct {
		old, content, want string
		moves              []Move
	}{
		"what stays keeps its text": {
			old:     "# top\nz:   'one' # why\n\nlist:\n    - {a: 1}\nv: old # note\n",
			content: "{z: one, list: [{a: 1}], v: new}",
			want:    "# top\nz:   'one' # why\n\nlist:\n    - {a: 1}\nv: new # note\n",
		},
		"a moved script keeps its lines": {
			old:     "a:\n  # runs first\n  run: |\n    echo\n    # the end\nb: 1\n",
			content: `{script: "echo\n# the end\n", b: 1}`,
			moves:   []Move{{From: keys("a", "run"), To: keys("script")}},
			want:    "# runs first\nscript: |\n  echo\n  # the end\nb: 1\n",
		},
		"a map becomes a list": {
			old:     "args:\n  # about v\n  v: \"2\"\n  a: ${A} # about a\n",
			content: `{args: [{name: a, value: "${A}"}, {name: v, value: "2"}]}`,
			moves:   []Move{{From: keys("args", "a"), To: keys("args").Item(0).Child("value")}, {From: keys("args", "v"), To: keys("args").Item(1).Child("value")}},
			want:    "args:\n- name: a\n  value: ${A} # about a\n# about v\n- name: v\n  value: \"2\"\n",
		},
		"the comment of what is gone stays": {
			old:     "a:\n  # about gone\n  gone: {}\n  kept: 1\n",
			content: "{a: {kept: 1}}",
			want:    "a:\n  kept: 1\n  # about gone\n",
		},
		"braces open where something in them changes": {
			old:     "a: {x: '1', z: old}\n",
			content: `{a: {x: "1", z: new}}`,
			want:    "a:\n  x: '1'\n  z: new\n",
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			var old, content any
			g.Expect(yaml.Unmarshal([]byte(test.old), &old)).To(Succeed())
			g.Expect(yaml.Unmarshal([]byte(test.content), &content)).To(Succeed())
			g.Expect(Split(test.old)[0].Rewrite(old, content, test.moves)).To(Equal(test.want))
		})
	}
}
