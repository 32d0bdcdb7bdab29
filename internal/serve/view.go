package serve

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/classcheck/classcheck/internal/check/explain"
	"github.com/classcheck/classcheck/internal/check/lint"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/report"
	"github.com/classcheck/classcheck/internal/report/html"
)

// A viewRequest is the body of POST /view and POST /form, with which the page asks for its result and for its fields.
type viewRequest struct {
	Cluster string `json:"cluster"`
	// Fields is a short way to give edits that only type. It has the texts by the fields' keys.
	Fields map[string]string `json:"fields"`
	Edits  []edit            `json:"edits"`
}

// allEdits returns the edits that Fields stands for, followed by Edits.
func (r viewRequest) allEdits() []edit {
	var edits []edit
	for _, key := range slices.Sorted(maps.Keys(r.Fields)) {
		edits = append(edits, edit{Key: key, Action: actionType, Text: r.Fields[key]})
	}
	return append(edits, r.Edits...)
}

// A viewResponse answers POST /view. HTML and Copies are exempt from redaction, because the
// values in them were redacted before they were laid out as text.
type viewResponse struct {
	// Summary is the line that says whether the Cluster was accepted.
	Summary string `json:"summary"`
	// HTML is the part of the page that shows the findings and the objects.
	HTML   string  `json:"html" redact:"-"`
	Faults faults  `json:"faults"`
	Copies *copies `json:"copies" redact:"-"`
}

// handleView answers POST /view. What is wrong with the input or with a field is a result for the
// page to show, and so has the status 200.
func (s *Server) handleView(ctx context.Context, files *snapshot, request viewRequest) (int, any) {
	if files.err != nil {
		return files.respond(viewResponse{Summary: "The files cannot be read."}, problemsPage(files.err))
	}
	offered, err := files.cluster(request.Cluster)
	if err != nil {
		return http.StatusBadRequest, errorResponse{Error: err.Error()}
	}

	fields := formOf(offered)
	before, _ := fields.settings()
	if err := fields.apply(request.allEdits()); err != nil {
		return http.StatusBadRequest, errorResponse{Error: err.Error()}
	}
	after, unreadable := fields.settings()
	if len(unreadable) > 0 {
		return http.StatusOK, viewResponse{Summary: "A field cannot be read.", Faults: unreadable}
	}
	cluster, err := offered.Edited(after.Since(before).Edits("the form")...)
	if err != nil {
		return http.StatusBadRequest, errorResponse{Error: err.Error()}
	}

	result := s.render(ctx, cluster)
	if result.isUnjudged() {
		return files.respond(viewResponse{Summary: "The class could not be judged."}, problemsPage(result.err))
	}

	page := report.Findings(result.findings).OnPage(html.Page{})
	response := viewResponse{Summary: "Refused: " + page.Summary, Faults: fields.faultsOf(result.findings, cluster)}
	if !result.isRejected() {
		response.Summary = "Accepted: " + page.Summary
		page.Subjects = []explain.Subject{s.subjectOf(ctx, result)}
	}
	response.Summary += fields.missingNote()

	response.Copies, err = s.copiesOf(ctx, files, offered, result)
	if err != nil {
		return http.StatusInternalServerError, errorResponse{Error: err.Error()}
	}
	return files.respond(response, page)
}

// subjectOf returns the topology to draw for an accepted Cluster.
func (s *Server) subjectOf(ctx context.Context, result rendering) explain.Subject {
	subject := explain.NewSubject(result.cluster, result.topology)

	// Lint makes the boot data too. If it did not finish, that may be why.
	if _, isUnfinished := s.unfinished.Load(result.cluster.Class); !isUnfinished {
		subject.AddBootData(ctx, s.Engine)
	}
	return subject
}

// problemsPage returns a page that shows each problem in err as a finding.
func problemsPage(err error) html.Page {
	var findings report.Findings
	for _, problem := range model.ProblemsIn(err) {
		findings = append(findings, lint.Finding{Problem: problem, Rule: lint.Rejected, Severity: lint.Error})
	}
	return findings.OnPage(html.Page{})
}

// respond puts the result part of a page into the response, and returns that with its HTTP status.
func (s *snapshot) respond(response viewResponse, page html.Page) (int, any) {
	page.Secrets = s.Secrets
	page.Texts = s.Texts

	var markup strings.Builder
	if err := page.WriteResult(&markup); err != nil {
		return http.StatusInternalServerError, errorResponse{Error: err.Error()}
	}
	response.HTML = markup.String()
	return http.StatusOK, response
}
