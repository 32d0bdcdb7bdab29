package guess

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"regexp"
	"strings"

	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/input/crd"
	"github.com/classcheck/classcheck/internal/input/variables"
	"github.com/classcheck/classcheck/internal/model"
)

// versionVariable is the one that clusterctl sets from --kubernetes-version.
const versionVariable = "KUBERNETES_VERSION"

// conventional has the values for the variables whose meaning clusterctl or a convention fixes.
// Any template has to take them, so they are never to blame.
var conventional = map[string]string{
	"CLUSTER_NAME":                "example",
	"CLUSTER_CLASS_NAME":          "example-class",
	"NAMESPACE":                   "default",
	"CONTROL_PLANE_MACHINE_COUNT": "3",
	"WORKER_MACHINE_COUNT":        "1",
}

// byName has values for the variables whose names tell what they are. The first pattern that matches counts.
// In a value, %d is a number that depends on the name, so that two ranges or two addresses seldom collide.
var byName = []struct {
	pattern *regexp.Regexp
	value   string
}{
	{regexp.MustCompile(`(B64|BASE64)`), base64.StdEncoding.EncodeToString([]byte("made up by classcheck\n"))},
	{regexp.MustCompile(`(^|_)MAX(_|$)`), "30"},
	{regexp.MustCompile(`(COUNT|REPLICAS|MAJOR)$|(^|_)MIN(_|$)`), "1"},
	{regexp.MustCompile(`MINOR$`), strings.Split(input.ExampleVersion, ".")[1]},
	{regexp.MustCompile(`PATCH$`), "0"},
	{regexp.MustCompile(`PORT$`), "6443"},
	{regexp.MustCompile(`NAMESPACE$`), "default"},
	{regexp.MustCompile(`(TIMEOUT|DURATION|INTERVAL)$`), "5m"},
	{regexp.MustCompile(`IPV6.*(CIDR|RANGE)|(CIDR|RANGE).*IPV6`), "2001:db8:%d::/56"},
	{regexp.MustCompile(`CIDR|RANGE`), "10.%d.0.0/16"},
	{regexp.MustCompile(`IPV6`), "2001:db8::%d"},
	{regexp.MustCompile(`(^|_)(V?IP|IPS|IPV4|GATEWAY|ADDRESS|NAMESERVERS?|DNS_SERVERS?|HOST)$`), "192.0.2.%d"},
	{regexp.MustCompile(`(ENDPOINT|SERVER|HOSTNAME|FQDN)$`), "host%d.example.com"},
	{regexp.MustCompile(`(URL|URI)$`), "https://example.com/%d"},
	{regexp.MustCompile(`ARN$`), "arn:aws:iam::123456789012:role/example-%d"},
	{regexp.MustCompile(`ACCOUNT_ID$`), "123456789012"},
	{regexp.MustCompile(`SSH.*KEYS?$`), "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIExample%d"},
	{regexp.MustCompile(`VERSION$`), "1.2.%d"},
}

// madeUpValues returns values for a variable, the likeliest first. schemas describe the fields that it is the whole value of.
func madeUpValues(name string, schemas []*crd.Schema, versions []string) []string {
	if value, isKnown := conventional[name]; isKnown {
		return []string{value}
	}

	var values []string
	if isKubernetesVersion(name) {
		for _, version := range versions {
			values = append(values, version, strings.TrimPrefix(version, "v"))
		}
		return values
	}

	for _, known := range byName {
		if known.pattern.MatchString(strings.ToUpper(name)) {
			values = append(values, strings.Replace(known.value, "%d", fmt.Sprint(numberOf(name)), 1))
			break
		}
	}
	values = append(values, madeUpWord(name))

	// A list gets one item of the likeliest value.
	values = append(values, "["+values[0]+"]")
	for _, schema := range schemas {
		values = append(values, samplesOf(schema)...)
	}
	// A slip in ${CLUSTER_NAME} must not pass by chance.
	for i, value := range values {
		if strings.Trim(value, `"`) == conventional["CLUSTER_NAME"] {
			values[i] = strings.Replace(value, conventional["CLUSTER_NAME"], "sample", 1)
		}
	}
	return append(values, "1", "true", "{example: made-up}")
}

// madeUpWord returns a value for a variable of which nothing is known, such as example-ssh-key for SSH_KEY.
// The word is unusual, so an error message that contains it is about this variable.
func madeUpWord(name string) string {
	return "example-" + strings.Trim(strings.ReplaceAll(strings.ToLower(name), "_", "-"), "-")
}

// isKubernetesVersion reports whether a variable is named like a version of Kubernetes.
func isKubernetesVersion(name string) bool {
	return strings.Contains(name, versionVariable) || strings.HasSuffix(name, "K8S_VERSION")
}

// numberOf returns a number from 1 to 120 that depends only on a name.
func numberOf(name string) uint32 {
	return 1 + crc32.ChecksumIEEE([]byte(name))%120
}

// samplesOf returns a value that a schema allows: as it is written in a template, and in quotes, for a string that looks like a number.
func samplesOf(field *crd.Schema) []string {
	// The two kinds of schema have the same keywords. A bound with a fraction does not decode, and is left out.
	var schema variables.Schema
	_ = json.Unmarshal([]byte(model.JSON(field)), &schema)

	sample := variables.Sample(&schema, variables.Least)
	if text, isText := sample.(string); isText {
		return []string{text, model.JSON(text)}
	}
	return []string{model.JSON(sample)}
}
