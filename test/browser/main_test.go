// Package browser tries the pages of bin/classcheck in Chromium and in Firefox. `make test-browser` runs it.
//
// BROWSERS names the browsers to use, such as BROWSERS=firefox. If SCREENSHOTS names a folder, the tests put pictures of the pages there.
package browser

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gorilla/websocket"
)

// timeout limits each wait for the browser or the page.
const timeout = time.Minute

// A browser is a running Chromium or Firefox. All tests share it, and each opens a tab of its own.
type browser struct {
	*connection
	name    string
	process *exec.Cmd
}

// running are the browsers that have been started, by name and colour scheme.
var running = map[string]*browser{}

// profiles is the folder for the browsers' own files.
var profiles string

func TestMain(m *testing.M) {
	var err error
	profiles, err = os.MkdirTemp("", "browser-")
	if err != nil {
		log.Fatal(err)
	}

	code := m.Run()
	for _, b := range running {
		b.stop()
	}
	_ = os.RemoveAll(profiles)
	os.Exit(code)
}

// browserNames returns the browsers in which each test runs.
func browserNames() []string {
	return strings.Fields(cmp.Or(os.Getenv("BROWSERS"), "chromium firefox"))
}

// browserFor returns the browser of that name whose user prefers a colour scheme, "light" or "dark". It starts it on the first call.
func browserFor(name, scheme string) (*browser, error) {
	key := name + "-" + scheme
	if running[key] != nil {
		return running[key], nil
	}

	profile := filepath.Join(profiles, key)
	if err := os.MkdirAll(profile, 0o700); err != nil {
		return nil, err
	}
	start, isKnown := map[string]func(b *browser, profile, scheme string) error{"chromium": startChromium, "firefox": startFirefox}[name]
	if !isKnown {
		return nil, fmt.Errorf("BROWSERS takes chromium and firefox, not %q", name)
	}

	b := &browser{name: name}
	if err := start(b, profile, scheme); err != nil {
		b.stop()
		return nil, fmt.Errorf("starting %s: %w", name, err)
	}
	running[key] = b
	return b, b.call("session.subscribe", object{"events": []string{"log.entryAdded"}}, nil)
}

// startChromium starts chromedriver, which starts Chromium or Chrome and translates the protocol for it.
func startChromium(b *browser, profile, scheme string) error {
	port, err := b.launch(exec.CommandContext(context.Background(), "chromedriver", "--port=0"), `started successfully on port (\d+)`)
	if err != nil {
		return err
	}

	arguments := []string{
		"--headless", "--disable-gpu", "--disable-component-update", "--user-data-dir=" + profile,
		// The sandbox cannot start as root, or on Ubuntu 24.04, which forbids the namespaces that it needs.
		// The browser sees only our own pages, because it can reach no other host.
		"--no-sandbox", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
	}
	if scheme == "dark" {
		arguments = append(arguments, "--force-dark-mode")
	}
	return b.connect("ws://127.0.0.1:"+port, object{"goog:chromeOptions": object{"args": arguments}})
}

// startFirefox starts Firefox, which speaks the protocol itself.
func startFirefox(b *browser, profile, scheme string) error {
	program, err := exec.LookPath("firefox-esr")
	if err != nil {
		program = "firefox"
	}

	// With network.dns.disabled, it can reach only an address, and the tests give it none but 127.0.0.1.
	schemeNumber := map[string]int{"dark": 0, "light": 1}[scheme]
	preferences := fmt.Sprintf(`user_pref("network.dns.disabled", true);
user_pref("layout.css.prefers-color-scheme.content-override", %d);
`, schemeNumber)
	if err := os.WriteFile(filepath.Join(profile, "user.js"), []byte(preferences), 0o600); err != nil {
		return err
	}

	command := exec.CommandContext(context.Background(), program, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port=0")
	address, err := b.launch(command, `WebDriver BiDi listening on (ws://\S+)`)
	if err != nil {
		return err
	}
	return b.connect(address, object{})
}

// launch starts a program, and waits until it prints a line that matches a pattern. It returns the pattern's group.
func (b *browser) launch(command *exec.Cmd, pattern string) (string, error) {
	output, err := command.StdoutPipe()
	if err != nil {
		return "", err
	}
	command.Stderr = command.Stdout
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := command.Start(); err != nil {
		return "", err
	}
	b.process = command

	var printed []string
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if match := regexp.MustCompile(pattern).FindStringSubmatch(lines.Text()); match != nil {
			go io.Copy(io.Discard, output) //nolint:errcheck // It only keeps the pipe from filling up.
			return match[1], nil
		}
		printed = append(printed, lines.Text())
	}
	return "", errors.New("it has ended with:\n" + strings.Join(printed, "\n"))
}

// connect opens a session with the browser at an address.
func (b *browser) connect(address string, capabilities object) error {
	socket, response, err := websocket.DefaultDialer.Dial(address+"/session", nil)
	if err != nil {
		return err
	}
	_ = response.Body.Close()

	b.connection = &connection{socket: socket}
	return b.call("session.new", object{"capabilities": object{"alwaysMatch": capabilities}}, nil)
}

// stop kills the browser, with all processes that it has started.
func (b *browser) stop() {
	if b.process != nil {
		_ = syscall.Kill(-b.process.Process.Pid, syscall.SIGKILL)
		_ = b.process.Wait()
	}
}
