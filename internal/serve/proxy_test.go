package serve

import (
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/classcheck/classcheck/internal/engine"
)

func TestTheProxyAnswersForAWorkerThatDies(t *testing.T) {
	proxy := &Proxy{}
	worker := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == api {
			proxy.ReportCrash(errors.New(`patch "loop": ran out of memory`))
			panic(http.ErrAbortHandler)
		}
		_, _ = w.Write([]byte(r.Host)) //nolint:gosec // No browser reads this.
	}))
	t.Cleanup(worker.Close)
	proxy.Worker = worker.Listener.Addr().String()
	front := httptest.NewServer(http.HandlerFunc(proxy.forward))
	t.Cleanup(front.Close)
	s := site{WithT: NewWithT(t), t: t, url: front.URL}

	status, answer := s.ask(api, `{}`)
	s.Expect(status).To(Equal(http.StatusServiceUnavailable))
	s.Expect(answer).To(MatchJSON(`{"error": "patch \"loop\": ran out of memory"}`))

	_, answer = s.ask("/", "", "Host", "portal.example")
	s.Expect(answer).To(Equal("portal.example"), "the worker checks the client's own Host")
}

func TestAWorkerAnswersAndThenStopsAfterATimeout(t *testing.T) {
	s := newSite(t)
	impatient, err := engine.New(engine.Options{Timeout: time.Nanosecond})
	s.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { _ = impatient.Stop() })
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	s.Expect(err).NotTo(HaveOccurred())

	stopped := make(chan error, 1)
	server := &Server{Engine: impatient, Files: s.files, Timeout: time.Minute, StopsAtRunaway: true}
	go func() { stopped <- server.Serve(t.Context(), listener) }()

	s.url = "http://" + listener.Addr().String()
	_, answer := s.ask(api, `{}`)
	s.Expect(answer).To(ContainSubstring("time-out"))
	s.Eventually(stopped, time.Minute).Should(Receive(MatchError(ErrRunaway)))
}
