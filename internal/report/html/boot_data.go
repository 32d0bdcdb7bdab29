package html

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/classcheck/classcheck/internal/check/boot/userdata"
	"github.com/classcheck/classcheck/internal/check/explain"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/redact"
)

// bootDataLabels tell the control plane's two kinds of machine apart.
var bootDataLabels = map[model.Role]string{
	explain.BootDataRole(userdata.FirstControlPlane):   "boot data, first machine",
	explain.BootDataRole(userdata.JoiningControlPlane): "boot data, other machines",
}

// newBootData returns the box for the data that some machines boot with, without the values of Secrets.
func newBootData(boot explain.BootData, secrets redact.Redactor) *object {
	box := &object{Role: boot.Role, label: "boot data"}
	if label, isControlPlane := bootDataLabels[boot.Role]; isControlPlane {
		box.label = label
	}

	if boot.Err != nil {
		box.Kind = "none"
		box.HasFailed = true
		box.Highlights = []highlight{{Text: secrets.Text(boot.Err.Error())}}
		return box
	}

	// Ignition's JSON is one line, so it is indented here.
	text := boot.Data.Hiding(secrets).Text
	var indented bytes.Buffer
	if json.Indent(&indented, []byte(text), "", "  ") == nil {
		text = indented.String()
	}

	box.Kind = fmt.Sprintf("%s, %d bytes", boot.Data.Format, boot.Data.Size)
	box.Name = "(certificates, keys and the token are stand-ins)"
	box.Blocks = []block{{Text: secrets.Text(text)}}
	return box
}
