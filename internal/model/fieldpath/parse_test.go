package fieldpath

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestParseIsTheReverseOfString(t *testing.T) {
	for _, path := range []Path{
		Keys("disk"),
		Keys("disks").Item(12).Child("size"),
		Keys("tags", `example.com/"team"[0]`, "a"),
	} {
		NewWithT(t).Expect(Parse(path.String())).To(Equal(path))
	}
}

func TestParseRefusesWhatIsNoSinglePlace(t *testing.T) {
	for _, text := range []string{"", "a.", "a..b", ".a", "a[", "a[*]", "a[-1]", "[0]", `a["\x"]`, "a[0]b"} {
		_, err := Parse(text)
		NewWithT(t).Expect(err).To(HaveOccurred(), text)
	}
}
