package browser

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/gorilla/websocket"
)

// A connection speaks WebDriver BiDi, the one protocol by which both Chromium and Firefox can be driven.
// It sends one command at a time.
type connection struct {
	socket *websocket.Conn
	lastID int
	// pageErrors are the exceptions and other errors that pages have logged so far.
	pageErrors []string
}

// An object is the parameters of a command, or a part of them. Each command has its own.
type object = map[string]any

// A message is what the browser sends: the answer to a command, or an event.
type message struct {
	ID      int
	Type    string
	Message string
	Result  json.RawMessage
	// Params are those of the only event that we subscribe to, log.entryAdded.
	Params struct{ Level, Text string }
}

// call sends a command, and decodes its result into result, unless that is nil.
func (c *connection) call(method string, params object, result any) error {
	c.lastID++
	if err := c.socket.WriteJSON(object{"id": c.lastID, "method": method, "params": params}); err != nil {
		return err
	}
	if err := c.socket.SetReadDeadline(time.Now().Add(timeout)); err != nil {
		return err
	}

	for {
		var m message
		if err := c.socket.ReadJSON(&m); err != nil {
			return fmt.Errorf("%s: %w", method, err)
		}

		switch {
		case m.Type == "event" && m.Params.Level == "error":
			c.pageErrors = append(c.pageErrors, m.Params.Text)
		case m.ID != c.lastID:
		case m.Type == "error":
			return fmt.Errorf("%s: %s", method, m.Message)
		case result == nil:
			return nil
		default:
			return json.Unmarshal(m.Result, result)
		}
	}
}
