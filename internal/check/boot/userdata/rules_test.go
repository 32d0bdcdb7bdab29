package userdata

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/classcheck/classcheck/internal/check/boot"
	"github.com/classcheck/classcheck/internal/check/boot/boottest"
	"github.com/classcheck/classcheck/internal/model"
)

// faultsOf applies all rules, and describes each fault as "RULE PATH <TEXT> SEVERITY: MESSAGE".
func faultsOf(cluster *boot.Cluster) []string {
	var described []string
	for _, rule := range Rules {
		for _, fault := range rule.Check(cluster) {
			path := strings.NewReplacer("spec.template.spec", "", "spec.kubeadmConfigSpec", "").Replace(fault.Path.String())
			described = append(described, fmt.Sprintf("%s %s <%s> %s", rule.ID, path, fault.Text, boottest.Describe([]boot.Fault{fault})[0]))
		}
	}
	return described
}

// A ruleCase is a kubeadm configuration with a pattern for each of its faults. In a pattern, … stands for any text.
type ruleCase struct {
	config string
	want   []string
}

// finds returns a case that has these faults.
func finds(config string, want ...string) ruleCase { return ruleCase{config: config, want: want} }

// expectFaults compares the faults of a Cluster with the patterns of a ruleCase.
func expectFaults(t *testing.T, cluster *boot.Cluster, patterns ...string) {
	t.Helper()
	var want []any
	for _, pattern := range patterns {
		want = append(want, MatchRegexp(`(?s)^\Q`+strings.ReplaceAll(pattern, "…", `\E.*\Q`)+`\E`))
	}
	NewWithT(t).Expect(faultsOf(cluster)).To(ConsistOf(want...))
}

// checkWorkers runs each case as the configuration of the workers.
func checkWorkers(t *testing.T, cases map[string]ruleCase) {
	t.Parallel()
	for name, test := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			expectFaults(t, boottest.Fixture{Workers: test.config}.Cluster(t), test.want...)
		})
	}
}

func TestBootstrapFailed(t *testing.T) {
	const additional = "format: ignition\nignition: {containerLinuxConfig: {strict: %t, additionalConfig: %q}}"
	checkWorkers(t, map[string]ruleCase{
		"Jinja in a template": finds(
			`files: [{path: /a, content: fine}, {path: /b, contentFormat: Template, content: "a\n{{ ds.x }}"}]`,
			`bootstrap-failed .files[1].content <{{ ds.x }}> error: …the file "/b", line 2: function "ds" not defined; with contentFormat`),
		"a template that does not run": finds(
			`files: [{path: /b, contentFormat: Template, content: "{{ .controlPlane.version.major }}"}]`,
			`bootstrap-failed .files[0].content …line 1: at <.controlPlane.version.major>: can't evaluate field major`),
		"a correct template": finds(`files: [{path: /b, contentFormat: Template, content: '{{ .controlPlane.version }} {{ "{{" }} ds.x }}'}]`),
		"a worker that joins the control plane": finds(
			`joinConfiguration: {controlPlane: {localAPIEndpoint: {bindPort: 1}}}`,
			`bootstrap-failed .joinConfiguration.controlPlane <> error: …Machine is a Worker`),
		"additionalConfig is no YAML": finds(
			fmt.Sprintf(additional, false, "systemd:\n  units: a: b\n"),
			`bootstrap-failed .ignition.containerLinuxConfig.additionalConfig <  units: a: b> error: …mapping values are not allowed`),
		"additionalConfig has a relative path": finds(
			fmt.Sprintf(additional, false, "storage:\n  files:\n  - filesystem: root\n    mode: 0644\n    path: etc/a\n"),
			`bootstrap-failed …additionalConfig <    path: etc/a> error: …line 5: path not absolute`),
		"an unknown key under strict": finds(
			fmt.Sprintf(additional, true, "systemd:\n  unit: []\n"),
			`bootstrap-failed …additionalConfig <  unit: []> error: …unrecognized key: unit`),
		"a correct additionalConfig": finds(fmt.Sprintf(additional, true, "systemd:\n  units:\n  - {name: a.service, enabled: true}\n")),
		"two values that break Ignition's YAML": finds(
			`{format: ignition, files: [{path: /a, content: a, permissions: "0644"}, {path: "/b: c", content: b, owner: "*", permissions: "0644"}]}`,
			`bootstrap-failed .files[1].path …the path of the file "/b: c": mapping values are not allowed`,
			`bootstrap-failed .files[1].owner …"*" in the owner`),
		"a file without permissions": finds(
			`{format: ignition, files: [{path: /a, content: a}]}`, `bootstrap-failed .files[0].path …because of the file "/a": mode unspecified…must set permissions`),
		"what the rules about files explain": finds(`{format: ignition, files: [{path: a, permissions: rw, encoding: base64, content: "a b!"}]}`),
		"a file system without overwrite": finds(
			`{format: ignition, diskSetup: {filesystems: [{device: /dev/sdb, filesystem: ext4, label: data}]}}`,
			`bootstrap-failed .diskSetup.filesystems[0] …must set overwrite`),
		"a mount without a mount point": finds(`{format: ignition, mounts: [[data]]}`, `bootstrap-failed .mounts[0] …needs the label`),
		"indented content for Ignition": finds(
			`{format: ignition, files: [{path: /a, permissions: "0644", content: "  a\nb"}]}`, `bootstrap-failed .files[0].content …first line is indented`),
		"a correct disk for Ignition": finds(`
format: ignition
diskSetup: {filesystems: [{device: /dev/sdb, filesystem: ext4, label: data, overwrite: false, extraOpts: ["-m", "0"]}]}
mounts: [[data, /var/lib/data]]
users: [{name: core, groups: "a, b", sudo: "ALL=(ALL) NOPASSWD: ALL", sshAuthorizedKeys: [ssh-ed25519 AAAA me]}]
files: [{path: /a, owner: "root:root", permissions: "0644", encoding: base64, content: YQ==}]
preKubeadmCommands: ["docker ps --format '{{.Names}}'"]`),
	})
}

func TestAVersionThatIsTooOldIsBlamedOnce(t *testing.T) {
	cluster := boottest.Fixture{Version: "v1.21.0", Workers: `preKubeadmCommands: [date]`}.Cluster(t)
	expectFaults(t, cluster, `bootstrap-failed spec.topology.version <> error: …for Kubernetes v1.21.0: …lower than v1.22.0`)
}

func TestBootstrapSyntax(t *testing.T) {
	checkWorkers(t, map[string]ruleCase{
		"a colon in a name": finds(
			`users: [{name: fine}, {name: "a: b"}]`,
			`bootstrap-syntax .users[1].name <a: b> error: the name of the user "a: b" breaks the YAML…mapping values are not allowed…pair of quotes`),
		"a space in sudo": finds(`users: [{name: a, sudo: "ALL=(ALL) NOPASSWD: ALL"}]`, `bootstrap-syntax .users[0].sudo`),
		"a locked password, which is not shown": finds(
			`users: [{name: a, passwd: "*"}]`, `bootstrap-syntax .users[0].passwd <*> error: the passwd of the user "a" breaks`),
		"two keys in one": finds(`users: [{name: a, sshAuthorizedKeys: ["ssh-rsa A\nssh-rsa B"]}]`, `bootstrap-syntax .users[0].sshAuthorizedKeys[0] …one line`),
		"a server and a path": finds(
			`{ntp: {servers: [a.example, "*.pool.example"]}, files: [{path: "/etc/a: b", content: a}]}`,
			`bootstrap-syntax .ntp.servers[1]`, `bootstrap-syntax .files[0].path`),
		"indented content":    finds(`files: [{path: /a, content: "\n  one\ntwo"}]`, `bootstrap-syntax .files[0].content <  one> …first line is indented`),
		"a control character": finds(`files: [{path: /a, content: "one\n\e[1mtwo"}]`, "bootstrap-syntax .files[0].content <\x1b[1mtwo> …control character"),
		"a mount":             finds(`mounts: [[a, /b, "%c"]]`, `bootstrap-syntax .mounts[0][2]`),
		"look-alikes": finds(`
users:
- {name: a, gecos: '"Team: operations"', sudo: "ALL=(ALL) NOPASSWD:ALL", passwd: $6$a/b.c, sshAuthorizedKeys: ["ssh-rsa A\n"]}
- {name: b, passwdFrom: {secret: {name: "a: b", key: c}}}
ntp: {servers: ["{{ ds.meta_data.ntp | default('a: b') }}", "2001:db8::1"]}
preKubeadmCommands: ["a: b\n  \e c # d"]
files:
- {path: /a, content: "\tstarts with a tab\nb"}
- {path: /b, content: "  all\n  indented"}
- {path: /c, content: "a\r\nb\r\n---\n...\n"}
- {path: /d, content: "{% if v1.region %}\na: b\n{% endif %}\n"}`),
	})
}

func TestBootstrapChangedValue(t *testing.T) {
	checkWorkers(t, map[string]ruleCase{
		"a comment in a path": finds(`files: [{path: "/etc/a #1", content: a}]`, `bootstrap-changed-value .files[0].path …warning: …drops a part of it`),
		"a key that is a map": finds(`users: [{name: a, sshAuthorizedKeys: ["ssh-rsa A note: laptop"]}]`, `bootstrap-changed-value …reads it as a map`),
		"a number for mkfs": finds(
			`diskSetup: {filesystems: [{device: /dev/sdb, filesystem: ext4, extraOpts: ["-m", "0"]}]}`,
			`bootstrap-changed-value .diskSetup.filesystems[0].extraOpts[1] <0> …reads it as a number`),
		"a password that is a tag": finds(`users: [{name: a, passwd: "!locked"}]`, `bootstrap-changed-value .users[0].passwd`),
		"a misspelt key of a template": finds(
			`files: [{path: /a, contentFormat: Template, content: "{{ .controlPlane.release }}"}]`, `bootstrap-changed-value .files[0].content …writes <no value>`),
		"indented YAML to append": finds(`files: [{path: /a.yaml, append: true, content: "  a: b\n"}]`, `bootstrap-changed-value .files[0].content …loses the indentation`),
		"a file of Cluster API's": finds(`files: [{path: /run/kubeadm/kubeadm-join-config.yaml, content: "a: ["}]`, `bootstrap-changed-value .files[0].path …is lost`),
		"a key that Ignition drops": finds(
			`{format: ignition, ignition: {containerLinuxConfig: {additionalConfig: "variant: flatcar\nsystemd:\n  unit: []\n"}}}`,
			`bootstrap-changed-value …additionalConfig <unit:> …the key "unit"`),
		"look-alikes": finds(`
users: [{name: "y", groups: "[a, b]", sudo: "false", primaryGroup: "100", sshAuthorizedKeys: ["ssh-rsa A #laptop", ""]}]
mounts: [[LABEL=a, /a, ext4, "defaults,noatime", "0", "2"]]
diskSetup:
  partitions: [{device: /dev/sdb, layout: true}, {device: /dev/sdb, layout: true}]
  filesystems: [{device: /dev/sdb, filesystem: ext4, label: a, extraOpts: [-E, "lazy_itable_init=1", '"0"']}]
files:
- {path: "/etc/a#1", owner: "0:0", content: a}
- {path: /etc/hosts, append: true, content: "  192.0.2.1 a"}
- {path: /b.yaml, append: true, content: "# More.\n  a: b"}
- {path: /run/kubeadm/kubeadm.yaml, content: "a: ["}
- {path: "/etc/{{ v1.region }}", content: a}`),
	})
}

func TestBootstrapJinja(t *testing.T) {
	checkWorkers(t, map[string]ruleCase{
		"a Go template": finds(
			`preKubeadmCommands: ["echo {{ ds.a }}", "true\ndocker ps --format '{{.Names}}' {{.ID}}"]`,
			`bootstrap-jinja .preKubeadmCommands[1] <docker ps --format '{{.Names}}' {{.ID}}> error: cloud-init takes "{{.Names}}" in a command for Jinja…{% raw %}`),
		"the same text twice": finds(
			`{preKubeadmCommands: ["{{.A}}"], postKubeadmCommands: ["{{.A}}"]}`, `bootstrap-jinja .preKubeadmCommands[0]`, `bootstrap-jinja .postKubeadmCommands[0]`),
		"the length of an array": finds(
			`files: [{path: /a.sh, content: "#!/bin/bash\necho ${#disks[@]}\n"}]`,
			`bootstrap-jinja .files[0].content <echo ${#disks[@]}> error: cloud-init takes "{#disks[@]}" in the content of the file "/a.sh"`),
		"a comment that another file ends": finds(
			`files: [{path: /a.sh, content: "echo ${#a}"}, {path: /b, content: "{# b #}"}]`, `bootstrap-jinja .files[0].content …drops all text`),
		"quotes in a command": finds(`preKubeadmCommands: ['echo {{ ds.meta_data["a"] }}']`, `bootstrap-jinja .preKubeadmCommands[0] …so write ' within`),
		"quotes in kubeadm's configuration": finds(
			`joinConfiguration: {nodeRegistration: {name: "{{ ds.meta_data['a'] }}"}}`, `bootstrap-jinja .joinConfiguration.nodeRegistration.name …so write " within`),
		"a hyphen":             finds(`joinConfiguration: {nodeRegistration: {name: "{{ ds.meta_data.local-hostname }}"}}`, `bootstrap-jinja …warning: …a minus sign`),
		"an undefined name":    finds(`files: [{path: /a, content: "{{ fqdn }}"}]`, `bootstrap-jinja …warning: …CI_MISSING_JINJA_VAR`),
		"no fault of the YAML": finds(`ntp: {servers: ['{{ .a | default "b: c" }}']}`, `bootstrap-jinja .ntp.servers[0]`),
		"look-alikes": finds(`
initConfiguration: {nodeRegistration: {name: "{{ .unused }}"}}
joinConfiguration: {nodeRegistration: {name: '{{ ds.meta_data["local-hostname"] }}'}}
preKubeadmCommands:
- "{% if v1.distro == 'ubuntu' %}"
- echo {{ ds.meta_data['a'] }} ${a#b}
- "{% endif %}"
- "{% raw %}docker ps --format '{{.Names}}'{% endraw %}"
files: [{path: /a, encoding: base64, content: e3sgLkEgfX0=}]`),
	})
}

func TestNoJinjaWithoutCloudInit(t *testing.T) {
	t.Parallel()
	onProvider := func(kind string) *boot.Cluster {
		objects := map[model.Role]string{boottest.Worker.Infrastructure(): "{apiVersion: example.com/v1, kind: " + kind + "}"}
		return boottest.Fixture{Workers: `preKubeadmCommands: ["{{.A}}"]`, Objects: objects}.Cluster(t)
	}
	expectFaults(t, onProvider("DockerMachineTemplate"))
	expectFaults(t, onProvider("AWSMachineTemplate"), "bootstrap-jinja")
}

func TestControlPlane(t *testing.T) {
	t.Parallel()
	const config = `
users: [{name: "a: b"}]
initConfiguration: {nodeRegistration: {name: "{{ .a }}"}}
joinConfiguration: {nodeRegistration: {name: "{{ .a }}"}}`
	expectFaults(t, boottest.Fixture{ControlPlane: config}.Cluster(t),
		"bootstrap-syntax .users[0].name", "bootstrap-jinja .initConfiguration", "bootstrap-jinja .joinConfiguration")
}

func TestBootstrapSize(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	config := fmt.Sprintf("files: [{path: /small, content: a}, {path: /large, content: %s}]", strings.Repeat("x", 5000))
	cluster := boottest.Fixture{ControlPlane: config, Workers: config}.Cluster(t)
	first, err := machinesOf(cluster)[0].Data()
	g.Expect(err).NotTo(HaveOccurred())

	expectFaults(t, cluster)
	cluster.MaxDataSize = first.Size
	expectFaults(t, cluster)

	want := fmt.Sprintf(`bootstrap-size .files[1].content …up to %d bytes…the file "/large", with 5000 bytes`, first.Size)
	cluster.MaxDataSize = first.Size - 1
	expectFaults(t, cluster, want)
	cluster.MaxDataSize = 5000
	expectFaults(t, cluster, want, want)
}

func TestParseSize(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	for text, want := range map[string]int{"16384": 16384, "16Ki": 16384, "64k": 64000, "1.5Ki": 1536} {
		g.Expect(ParseSize(text)).To(Equal(want), text)
	}
	for _, text := range []string{"", "0", "-1", "16KB", "1.5", "16m"} {
		_, err := ParseSize(text)
		g.Expect(err).To(MatchError(ContainSubstring("not a number of bytes")), text)
	}
}

func TestJinjaUnderIgnition(t *testing.T) {
	const named = "format: ignition\njoinConfiguration: {nodeRegistration: {name: '{{ ds.meta_data.hostname }}'}}\n"
	checkWorkers(t, map[string]ruleCase{
		"nothing fills it in": finds(named, "bootstrap-jinja .joinConfiguration.nodeRegistration.name …warning: kubeadm gets…no cloud-init fills it in"),
		"a command does":      finds(named + `preKubeadmCommands: ['sed -i "s/{{ ds.meta_data.hostname }}/a/" /etc/kubeadm.yml']`),
	})
}
