package clusterschema

import (
	"regexp"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/kube-openapi/pkg/validation/strfmt"
)

func TestPortablePatternsStayAsWritten(t *testing.T) {
	for _, pattern := range []string{``, `^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`, `^(?:\d{1,3}\.){3}\d+$`, `^[\w.\-]+$`, `^[^/]+\/x$`} {
		translated, ok := translatePattern(pattern)
		NewWithT(t).Expect(ok).To(BeTrue())
		NewWithT(t).Expect(translated).To(Equal(pattern))
	}
}

func TestGoOnlyPatternsAreTranslated(t *testing.T) {
	for pattern, want := range map[string]string{
		`(?i)ab1`:          `[Aa][Bb]1`,
		`\A[[:digit:]]+\z`: `^[0-9]+$`,
		`(?P<n>ab|c){2,}`:  `(?:(?:ab|c)){2,}`,
		`\Qa.b\E`:          `a\.b`,
		`a\-b\_c`:          `a-b_c`,
		`[\d-z]?`:          `[\-0-9z]?`,
		`[]a]{1,2}`:        `[\]a]{1,2}`,
		`a{b`:              `a\{b`,
		`(?s)a.*\s`:        `a(?:[\s\S])*[\x09-\x0a\x0c-\x0d ]`,
	} {
		translated, ok := translatePattern(pattern)
		NewWithT(t).Expect(ok).To(BeTrue(), pattern)
		NewWithT(t).Expect(translated).To(Equal(want))
	}
}

func TestSomePatternsHaveNoTranslation(t *testing.T) {
	for _, pattern := range []string{`(?m)^a$`, `(`} {
		_, ok := translatePattern(pattern)
		NewWithT(t).Expect(ok).To(BeFalse(), pattern)
	}
}

func TestFormatOutlinesAcceptWhatKubernetesDoes(t *testing.T) {
	samples := []string{
		"10.0.0.1", "010.0.0.1", "::ffff:10.0.0.1", "::", "fe80::1", "10.0.0.0/8", "fd00::/64", "2030-01-02", "2030-01-02t03:04:05.6+01:00",
		"Ann <ann@example.com>", "/socket", "*", "git+ssh://example.com", "123e4567-e89b-12d3-a456-426614174000", "123E4567E89B12D3A456426614174000",
	}
	for format, outline := range formatOutlines {
		g := NewWithT(t)
		pattern := regexp.MustCompile(outline)
		g.Expect(pattern.MatchString("some text")).To(BeFalse(), format)

		valid := 0
		for _, sample := range samples {
			if strfmt.Default.Validates(format, sample) {
				valid++
				g.Expect(sample).To(MatchRegexp(outline), format)
			}
		}
		g.Expect(valid).NotTo(BeZero(), format)
	}
}
