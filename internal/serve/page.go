package serve

import (
	"context"
	"net/http"
	"strings"

	"github.com/classcheck/classcheck/internal/engine/extension"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/report/html"
)

// handlePage answers GET / with the live page. The page has only the form; its script gets the
// result from POST /view.
func (s *Server) handlePage(w http.ResponseWriter, r *http.Request) {
	files := s.Files.current()
	name := r.URL.Query().Get("cluster")

	page := html.Page{Title: "classcheck", Form: &html.Form{Revision: files.revision, Cluster: name}}
	if files.err == nil {
		s.rediscoverVariables(context.WithoutCancel(r.Context()), files)
		cluster := files.clusterOrFirst(name)
		page = files.pageFor(cluster, formOf(cluster))
	}

	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_ = page.Write(w) // A page without subjects fails only if the client has left.
}

// rediscoverVariables asks the extensions for their variables again, since one may have started or
// changed. It does nothing if the server is too busy.
func (s *Server) rediscoverVariables(ctx context.Context, files *snapshot) {
	if !s.tryTakeSlot() {
		return
	}
	defer s.freeSlot()

	extension.DiscoverVariables(ctx, s.Engine.Extensions, files.Classes)
}

// pageFor returns the live page for one of the Clusters, with a form and no result.
func (s *snapshot) pageFor(cluster *input.Cluster, f *form) html.Page {
	shown := &html.Form{Revision: s.revision, Cluster: choiceOf(cluster)}
	shown.Variables, shown.Topology = f.onPage(s.Secrets)

	// The page lists the Clusters only if there is a choice.
	if len(s.clusters) > 1 {
		for _, other := range s.clusters {
			shown.Clusters = append(shown.Clusters, choiceOf(other))
		}
	}

	page := html.Page{Title: "classcheck", Secrets: s.Secrets, Form: shown}
	if cluster.Class != nil {
		page.Title = cluster.Class.Title()
	}
	return page
}

// A formResponse answers POST /form. It is empty while the files, or the class's variables, cannot be read.
type formResponse struct {
	Title string `json:"title" redact:"-"`
	// Cluster names the Cluster that the form is for. That is not the one that was asked for if the files have lost it.
	Cluster string `json:"cluster" redact:"-"`
	// HTML has the form's fields. Its values were redacted before they were laid out.
	HTML string `json:"html" redact:"-"`
}

// handleForm answers POST /form with the fields as the user's edits have left them. It renders nothing, so it is quick.
func (s *Server) handleForm(_ context.Context, files *snapshot, request viewRequest) (int, any) {
	if files.err != nil {
		return http.StatusOK, formResponse{}
	}

	cluster := files.clusterOrFirst(request.Cluster)
	if cluster.Class != nil && !hasReadableVariables(cluster.Class) {
		return http.StatusOK, formResponse{}
	}

	edited := formOf(cluster)
	if err := edited.apply(request.allEdits()); err != nil {
		return http.StatusBadRequest, errorResponse{Error: err.Error()}
	}

	page := files.pageFor(cluster, edited)
	var markup strings.Builder
	if err := page.WriteFields(&markup); err != nil {
		return http.StatusInternalServerError, errorResponse{Error: err.Error()}
	}
	return http.StatusOK, formResponse{Title: page.Title, Cluster: page.Form.Cluster, HTML: markup.String()}
}

// A revisionResponse answers GET /revision.
type revisionResponse struct {
	Revision string `json:"revision"`
}

// handleRevision answers GET /revision, which the page polls to learn that a file has been saved.
func (s *Server) handleRevision(w http.ResponseWriter, _ *http.Request) {
	writeJSON(w, http.StatusOK, revisionResponse{Revision: s.Files.current().revision})
}
