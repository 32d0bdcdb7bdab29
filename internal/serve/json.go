package serve

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"

	"github.com/classcheck/classcheck/internal/model/redact"
	"github.com/classcheck/classcheck/internal/report"
)

// maxBodyBytes is the size of the largest request that is read.
const maxBodyBytes = 1 << 20

// An errorResponse is the body of the response to a request that could not be carried out.
type errorResponse struct {
	Error string `json:"error"`
}

// jsonHandler makes an HTTP handler of a function that renders. It decodes the request, calls handle
// with the current files, and writes the body that handle returns as JSON, with Secrets hidden.
//
// A request waits for nothing but the engine. If too many are waiting, it is turned away.
func jsonHandler[Request any](s *Server, handle func(context.Context, *snapshot, Request) (status int, body any)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
		if mediaType != "application/json" {
			writeError(w, http.StatusUnsupportedMediaType, errors.New("the Content-Type must be application/json"))
			return
		}

		text, isRead := readBody(w, r)
		if !isRead {
			return
		}
		var request Request
		if err := decodeStrictly(bytes.NewReader(text), &request); err != nil {
			writeError(w, http.StatusBadRequest, fmt.Errorf("reading the body: %w", err))
			return
		}

		if !s.tryTakeSlot() {
			writeBusy(w, errors.New("too many renders at once"))
			return
		}
		defer s.freeSlot()

		// A render that is cut short costs a whole API server, so a client that leaves does not end it.
		ctx := context.WithoutCancel(r.Context())
		files := s.Files.current()
		status, body := handle(ctx, files, request)
		writeJSON(w, status, redact.Copy(files.Secrets, body))
	}
}

// readBody returns the body of a request. If that is too large or cannot be read, it answers the request and returns false.
func readBody(w http.ResponseWriter, r *http.Request) (body []byte, isRead bool) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBodyBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		writeError(w, http.StatusRequestEntityTooLarge, errors.New("the body is larger than 1 MiB"))
		return nil, false
	}
	if err != nil {
		writeError(w, http.StatusBadRequest, fmt.Errorf("reading the body: %w", err))
		return nil, false
	}
	return body, true
}

// decodeStrictly decodes one JSON value. An unknown field is an error, and so is anything after the value.
func decodeStrictly(body io.Reader, value any) error {
	decoder := json.NewDecoder(body)
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(value); err != nil {
		return err
	}

	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return errors.New("more follows the object")
	}
	return nil
}

// writeError responds with an errorResponse.
func writeError(w http.ResponseWriter, status int, err error) {
	writeJSON(w, status, errorResponse{Error: err.Error()})
}

// writeBusy tells a client to send its request again in a moment.
func writeBusy(w http.ResponseWriter, err error) {
	w.Header().Set("Retry-After", "1")
	writeError(w, http.StatusTooManyRequests, err)
}

// writeJSON responds with a body in JSON.
func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = report.JSON(w, body) // This fails only if the client has left.
}
