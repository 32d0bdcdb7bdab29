package serve

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"github.com/classcheck/classcheck/internal/engine"
	"github.com/classcheck/classcheck/internal/engine/extension/extensiontest"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

const (
	api     = "/api/v1/render"
	machine = "machineDeployment/md-0/infrastructure"
)

// sharedEngine is the engine of all tests, so that its servers start only once.
var sharedEngine = sync.OnceValue(func() *engine.Engine {
	running, err := engine.New(engine.Options{})
	utilruntime.Must(err)
	return running
})

// A site serves a copy of the command's test class, whose variables are image and cores.
type site struct {
	*WithT
	t           *testing.T
	url, folder string
	files       *Files
}

// newSite starts a server on a new copy of the files.
func newSite(t *testing.T, extensions ...input.Extension) site {
	s := site{WithT: NewWithT(t), t: t, folder: t.TempDir()}
	s.Expect(os.CopyFS(s.folder, os.DirFS("../../cmd/classcheck/testdata/base"))).To(Succeed())
	s.files = &Files{Paths: []string{s.folder}, Load: func() (*input.Input, []*input.Cluster, error) {
		loaded, err := input.Load(input.Sources{Files: []string{s.folder}, CRDs: []string{"../../config/crd/typed"}, Extensions: extensions})
		return loaded, loaded.Clusters, err
	}}
	server := httptest.NewServer((&Server{Engine: sharedEngine(), Files: s.files, Hosts: []string{"portal.example"}}).Handler())
	t.Cleanup(server.Close)
	s.url = server.URL
	return s
}

// edit replaces the first old in one of the site's files.
func (s site) edit(file, old, replacement string) {
	text, err := os.ReadFile(filepath.Join(s.folder, file))
	s.Expect(string(text), err).To(ContainSubstring(old))
	s.Expect(os.WriteFile(filepath.Join(s.folder, file), []byte(strings.Replace(string(text), old, replacement, 1)), 0o600)).To(Succeed())
}

// ask posts a body, or gets the path if there is none. Headers come as names and values.
func (s site) ask(path, body string, headers ...string) (status int, answer string) {
	method := http.MethodPost
	if body == "" {
		method = http.MethodGet
	}

	request, err := http.NewRequestWithContext(s.t.Context(), method, s.url+path, strings.NewReader(body))
	utilruntime.Must(err)
	request.Header.Set("Content-Type", "application/json")
	for i := 0; i+1 < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultClient.Do(request)
	utilruntime.Must(err)
	data, err := io.ReadAll(response.Body)
	utilruntime.Must(errors.Join(err, response.Body.Close()))
	return response.StatusCode, string(data)
}

// render posts to the API, and expects a status.
func (s site) render(body string, wantStatus int) (response renderResponse) {
	s.t.Helper()
	status, answer := s.ask(api, body)
	s.Expect(status).To(Equal(wantStatus), answer)
	s.Expect(json.Unmarshal([]byte(answer), &response)).To(Succeed())
	return response
}

// machine returns a field of the worker's infrastructure template.
func (r renderResponse) machine(field string) any {
	for _, object := range r.Objects {
		if object.Role == machine {
			value, _ := fieldpath.Keys("spec", "template", "spec", field).Lookup(object.Object)
			return value
		}
	}
	return nil
}

func TestRenderAnswersWithObjectsTraceAndFindings(t *testing.T) {
	s := newSite(t)
	s.edit("class.yaml", "  patches:", "  - {name: spare, required: false, schema: {openAPIV3Schema: {type: string}}}\n  patches:")
	response := s.render(`{"cluster": "one", "variables": {"image": "bsd"}, "overrides": {"machineDeployment/md-0": {"cores": 9007}}}`, http.StatusOK)
	s.Expect(response.Accepted).To(BeTrue())
	s.Expect(response.machine("text")).To(Equal("bsd"))
	s.Expect(response.machine("number")).To(BeEquivalentTo(9007))
	s.Expect(response.Trace.Fields).To(ContainElement(And(HaveField("Path", "spec.template.spec.text"), HaveField("Patch", "machines"), HaveField("Line", 35))))
	s.Expect(response.Trace.Patches).To(ContainElement(And(HaveField("Patch", "machines"), HaveField("Object", BeEquivalentTo(machine)))))
	s.Expect(response.Findings).To(ConsistOf(HaveField("Message", ContainSubstring("spare")), HaveField("Rule", "kubeadm-only")))
	s.Expect(s.render(`{}`, http.StatusOK).machine("text")).To(Equal("linux"), "a request leaves nothing behind")
}

func TestARefusalNamesTheVariable(t *testing.T) {
	s := newSite(t)
	for body, variable := range map[string]string{`{"cores": 0}`: "cores", `{"cores": "many"}`: "cores", `{"image": null}`: "image"} {
		response := s.render(`{"variables": `+body+`}`, http.StatusUnprocessableEntity)
		s.Expect(response.Accepted).To(BeFalse())
		s.Expect(response.Objects).To(BeEmpty())
		s.Expect(response.Findings).To(ContainElement(HaveField("Variables", ConsistOf(variable))), body)
	}
}

func TestWrongRequests(t *testing.T) {
	s := newSite(t)
	for _, c := range []struct {
		path, body string
		headers    []string
		status     int
		says       string
	}{
		{api, `{"variable": {}}`, nil, 400, "unknown field"},
		{api, `{} {}`, nil, 400, "more follows"},
		{api, `{"cluster": "two"}`, nil, 400, "no Cluster"},
		{api, `{"overrides": {"machineDeployment/other": {"cores": 1}}}`, nil, 400, "other"},
		{api, `{"variables": {"image": "` + strings.Repeat("x", maxBodyBytes) + `"}}`, nil, 413, "1 MiB"},
		{api, `{}`, []string{"Content-Type", "text/plain"}, 415, "application/json"},
		{api, `{}`, []string{"Origin", "https://other.example"}, 403, "other.example"},
		{api, `{}`, []string{"Origin", "null"}, 403, "null"},
		{api, "", nil, 405, "Not Allowed"},
		{"/", "", []string{"Host", "other.example:8080"}, 403, "--allow-host"},
		{"/", "", []string{"Host", "Portal.example:8080"}, 200, "<form"},
		{"/", "", []string{"Host", "localhost:1", "Origin", "http://localhost:1"}, 200, "<form"},
		{"/class.yaml", "", nil, 404, "not found"},
		{s.folder + "/class.yaml", "", nil, 404, "not found"},
	} {
		status, answer := s.ask(c.path, c.body, c.headers...)
		s.Expect(status).To(Equal(c.status), "%.80v: %.200s", c, answer)
		s.Expect(answer).To(ContainSubstring(c.says))
	}
}

func TestFiftyClientsGetTheirOwnAnswerOrAreToldToWait(t *testing.T) {
	s := newSite(t)
	statuses := make([]int, 50)
	answers := make([]string, 50)
	var clients sync.WaitGroup
	for i := range statuses {
		clients.Go(func() { statuses[i], answers[i] = s.ask(api, fmt.Sprintf(`{"variables": {"image": "client-%d"}}`, i)) })
	}
	clients.Wait()
	s.Expect(statuses).To(And(ContainElement(http.StatusOK), HaveEach(BeElementOf(http.StatusOK, http.StatusTooManyRequests))))
	for i, status := range statuses {
		var response renderResponse
		s.Expect(json.Unmarshal([]byte(answers[i]), &response)).To(Succeed())
		if status == http.StatusOK {
			s.Expect(response.machine("text")).To(Equal(fmt.Sprint("client-", i)))
		}
	}
	s.Expect(s.render(`{}`, http.StatusOK).machine("text")).To(Equal("linux"))
}

func TestASavedFileIsReadAgain(t *testing.T) {
	s := newSite(t)
	_, before := s.ask("/revision", "")
	s.edit("cluster.yaml", "value: linux", "value: [linux")
	status, answer := s.ask(api, `{}`)
	s.Expect(status).To(Equal(http.StatusServiceUnavailable))
	s.Expect(answer).To(ContainSubstring("cluster.yaml:"))

	s.edit("cluster.yaml", "[linux", "illumos")
	s.Expect(s.render(`{}`, http.StatusOK).machine("text")).To(Equal("illumos"))
	_, after := s.ask("/revision", "")
	s.Expect(after).NotTo(Equal(before))
}

func TestSecretsStayOnTheServer(t *testing.T) {
	const secret = "s3cr3t-t0ken-value"
	s := newSite(t)
	s.edit("cluster.yaml", "value: linux", "value: "+secret+"\n---\napiVersion: v1\nkind: Secret\nmetadata: {name: token}\nstringData: {token: "+secret+"}")
	for _, request := range [][2]string{{"/", ""}, {api, `{}`}, {"/view", `{}`}, {"/view", `{"fields": {"cores": "0"}}`}} {
		status, answer := s.ask(request[0], request[1])
		s.Expect(status).To(Equal(http.StatusOK))
		s.Expect(answer).To(And(ContainSubstring("[redacted]"), Not(ContainSubstring(secret))), "%v", request)
	}
}

func TestSecretsAreHiddenInEverySpelling(t *testing.T) {
	s := newSite(t)
	s.edit("class.yaml", "valueFrom: {variable: image}", `valueFrom: {template: '{{ printf "u:%s@host" .image | b64enc }}'}
      - op: add
        path: /spec/template/spec/words
        value:
        - |
          first-line-of-key
          second-line-of-key`)
	s.Expect(os.WriteFile(filepath.Join(s.folder, "cluster.yaml"), []byte(`{"apiVersion": "v1", "kind": "List", "items": [`+
		`{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s"}, "stringData": {"a": "hunter2hunter2", "b": "\u0065scaped-value", "c": "first-line-of-key\nsecond-line-of-key\n"}},`+
		`{"apiVersion": "cluster.x-k8s.io/v1beta2", "kind": "Cluster", "metadata": {"name": "one"}, "spec": {"topology": {"classRef": {"name": "demo"}, "version": "v1.34.1",`+
		`"workers": {"machineDeployments": [{"name": "md-0", "class": "general"}]}, "variables": [{"name": "image", "value": "hunter2hunter2"}]}}}]}`), 0o600)).To(Succeed())
	_, answer := s.ask("/view", `{}`)
	s.Expect(answer).To(And(ContainSubstring("Accepted"), ContainSubstring("This line has a Secret")))
	s.Expect(answer).NotTo(MatchRegexp("line-of-key|scaped-value|hunter2|dW50ZXIyaHVudGVy"))
}

func TestACopiedTestExpectsWhatASkippedPatchNoLongerWrites(t *testing.T) {
	s := newSite(t)
	s.edit("class.yaml", "  - name: machines\n", "  - name: machines\n    enabledIf: '{{ ne .image \"none\" }}'\n")
	var view viewResponse
	_, answer := s.ask("/view", `{"fields": {"image": "none"}}`)
	s.Expect(json.Unmarshal([]byte(answer), &view)).To(Succeed())
	s.Expect(view.Copies.Test).To(MatchYAML(`
- name: image="none"
  variables: {image: none}
  expect:
  - {object: ` + machine + `, path: spec.template.spec.number, absent: true}
  - {object: ` + machine + `, path: spec.template.spec.text, equals: placeholder}`))
}

func TestTheFormKeepsAnExtensionsVariablesWhileThatIsDown(t *testing.T) {
	storage, err := extensiontest.Start(t.Context())
	utilruntime.Must(err)
	t.Cleanup(storage.Stop)
	s := newSite(t, input.Extension{Name: "storage", URL: storage.URL, CABundle: storage.CABundle})
	s.edit("class.yaml", "  patches:", "  patches:\n  - {name: storage, external: {discoverVariablesExtension: variables.storage, generatePatchesExtension: disks.storage}}")
	for range 2 {
		_, form := s.ask("/", "")
		s.Expect(form).To(ContainSubstring(`data-key="disks"`))
		storage.Stop()
	}
}

func TestAClassWhoseLintDidNotFinishIsNotLintedAgain(t *testing.T) {
	g := NewWithT(t)
	loaded, err := input.Load(input.Sources{Files: []string{"../../cmd/classcheck/testdata/base"}, CRDs: []string{"../../config/crd/typed"}})
	g.Expect(err).NotTo(HaveOccurred())
	run := engine.Run{Class: loaded.Classes[0]}
	impatient, err := engine.New(engine.Options{Timeout: time.Nanosecond})
	g.Expect(err).NotTo(HaveOccurred())
	server := &Server{Engine: impatient}

	findings := server.lint(t.Context(), run, nil)
	g.Expect(findings).To(ConsistOf(And(HaveField("Rule", unfinishedRule), HaveField("Message", ContainSubstring("time-out")))))

	server.Engine = sharedEngine()
	g.Expect(server.lint(t.Context(), run, nil)).To(Equal(findings))
}
