package serve

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httputil"
	"sync"
	"time"
)

// crashReportDelay is how long the proxy waits to hear why a worker has dropped a request.
const crashReportDelay = 5 * time.Second

// A Proxy passes each request on to the worker process that runs the Server.
//
// A patch's template can use up that process's memory or stack, and Go cannot recover from either.
// The proxy outlives the worker. It tells the waiting clients which patch it was, while a new worker starts.
type Proxy struct {
	// Worker is the address at which each worker takes requests. They wait there while none does.
	Worker string
	// Hosts and Timeout are those of the worker's Server.
	Hosts   []string
	Timeout time.Duration

	// mu guards nextCrash.
	mu        sync.Mutex
	nextCrash *crash
}

// A crash is the death of a worker. happened is closed once cause is set.
type crash struct {
	happened chan struct{}
	cause    error
}

// Serve answers requests until ctx ends.
func (p *Proxy) Serve(ctx context.Context, listener net.Listener) error {
	return serveUntilDone(ctx, newHTTPServer(guard(p.Hosts, http.HandlerFunc(p.forward)), p.Timeout), listener)
}

// WaitForWorker returns once a worker answers, or with an error when ctx ends.
func (p *Proxy) WaitForWorker(ctx context.Context) error {
	// No route has this path, so the worker answers at once.
	request, err := http.NewRequestWithContext(ctx, http.MethodHead, "http://"+p.Worker+"/ready", nil)
	if err != nil {
		return err
	}
	response, err := workerTransport.RoundTrip(request)
	if err != nil {
		return err
	}
	return response.Body.Close()
}

// ReportCrash gives the cause of a worker's death to all requests that it was working on.
func (p *Proxy) ReportCrash(cause error) {
	current := p.comingCrash()

	p.mu.Lock()
	defer p.mu.Unlock()
	p.nextCrash = nil
	current.cause = cause
	close(current.happened)
}

// comingCrash returns what the next call of ReportCrash fills in.
func (p *Proxy) comingCrash() *crash {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.nextCrash == nil {
		p.nextCrash = &crash{happened: make(chan struct{})}
	}
	return p.nextCrash
}

// workerTransport keeps no connections, since one may lead to a worker that has ended.
var workerTransport = &http.Transport{DisableKeepAlives: true}

// forward passes one request on, and answers it in the worker's place if that dies.
func (p *Proxy) forward(w http.ResponseWriter, r *http.Request) {
	// With the whole body at hand, a request fails only if the worker does.
	body, isRead := readBody(w, r)
	if !isRead {
		return
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	coming := p.comingCrash()

	proxy := httputil.ReverseProxy{
		Transport: workerTransport,
		Rewrite: func(request *httputil.ProxyRequest) {
			request.Out.URL.Scheme = "http"
			request.Out.URL.Host = p.Worker
		},
		ModifyResponse: func(*http.Response) error {
			clear(w.Header()) // The worker has set the same headers.
			return nil
		},
		ErrorHandler: func(w http.ResponseWriter, r *http.Request, _ error) {
			select {
			case <-coming.happened:
				writeError(w, http.StatusServiceUnavailable, coming.cause)
			case <-time.After(crashReportDelay):
				writeBusy(w, errors.New("the server is starting again"))
			case <-r.Context().Done():
			}
		},
	}
	proxy.ServeHTTP(w, r)
}
