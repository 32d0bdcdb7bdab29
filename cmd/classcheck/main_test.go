package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/text/encoding/unicode"

	"github.com/classcheck/classcheck/internal/engine/extension/extensiontest"
	"github.com/classcheck/classcheck/internal/engine/provider/providertest"
)

var update = flag.Bool("update", false, "rewrite the expected output in the scripts")

// TestMain lets the scripts run the test binary as the program classcheck, as a provider's manager, and as an extension.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"classcheck": main, "manager": providertest.Main, "storage": extensiontest.Main})
}

// TestScripts runs the scripts that test the binary as a user would.
func TestScripts(t *testing.T) {
	t.Parallel()
	runScripts(t, "testdata/scripts")
}

// runScripts runs the scripts in a folder. Each starts with the files of testdata/base and their
// CRDs, and with $REPO naming the checkout.
func runScripts(t *testing.T, folder string) {
	repository, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}

	testscript.Run(t, testscript.Params{
		Dir:                 folder,
		RequireExplicitExec: true,
		RequireUniqueNames:  true,
		UpdateScripts:       *update,
		Setup: func(env *testscript.Env) error {
			env.Setenv("REPO", repository)
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			// The scripts run many short commands, which otherwise spend a quarter of their time collecting garbage.
			env.Setenv("GOGC", "400")
			return errors.Join(
				os.CopyFS(env.WorkDir, os.DirFS("testdata/base")),
				os.CopyFS(filepath.Join(env.WorkDir, "crds"), os.DirFS(filepath.Join(repository, "config/crd/typed"))))
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits":     exits,
			"edit":      edit,
			"windows":   saveOnWindows,
			"extension": serveExtension,
			"round":     waitForRound,
		},
	})
}

// exits is the script command `exits CODE PROGRAM ARGUMENT...`. It runs a program, and expects an exit code.
func exits(script *testscript.TestScript, _ bool, arguments []string) {
	code := 0
	err := script.Exec(arguments[1], arguments[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		script.Check(err)
	}

	if strconv.Itoa(code) != arguments[0] {
		script.Fatalf("exit code %d, want %s", code, arguments[0])
	}
}

// edit is the script command `edit FILE OLD NEW`. It replaces every OLD, of which there must be
// at least one. In OLD and NEW, \n is a line break.
func edit(script *testscript.TestScript, _ bool, arguments []string) {
	breaks := strings.NewReplacer(`\n`, "\n")
	file := arguments[0]
	old := breaks.Replace(arguments[1])
	replacement := breaks.Replace(arguments[2])

	text := script.ReadFile(file)
	if !strings.Contains(text, old) {
		script.Fatalf("%s has no %q", file, old)
	}

	text = strings.ReplaceAll(text, old, replacement)
	script.Check(os.WriteFile(script.MkAbs(file), []byte(text), 0o600))
}

// saveOnWindows is the script command `windows FILE...`. It saves files as PowerShell does:
// in UTF-16 with a byte order mark, and with CRLF.
func saveOnWindows(script *testscript.TestScript, _ bool, files []string) {
	utf16 := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	for _, file := range files {
		text := strings.ReplaceAll(script.ReadFile(file), "\n", "\r\n")
		encoded, err := utf16.NewEncoder().String(text)
		script.Check(err)
		script.Check(os.WriteFile(script.MkAbs(file), []byte(encoded), 0o600))
	}
}

// serveExtension is the script command `extension`. It starts the test extension at $URL,
// and writes its CA to ca.pem.
func serveExtension(script *testscript.TestScript, _ bool, _ []string) {
	server, err := extensiontest.Start(context.Background())
	script.Check(err)
	script.Defer(server.Stop)
	script.Setenv("URL", server.URL)
	script.Check(os.WriteFile(script.MkAbs("ca.pem"), server.CABundle, 0o600))
}

// waitForRound is the command `round N FILE`. It waits until a command with --watch has written its Nth answer to FILE, and prints that.
func waitForRound(script *testscript.TestScript, _ bool, arguments []string) {
	number, err := strconv.Atoi(arguments[0])
	script.Check(err)

	// The limit only keeps a broken test from hanging.
	var text []byte
	for start := time.Now(); time.Since(start) < 3*time.Minute; time.Sleep(20 * time.Millisecond) {
		text, _ = os.ReadFile(script.MkAbs(arguments[1])) // The file may not be there yet.
		if rounds := strings.Split(string(text), "waiting for a change"); len(rounds) > number {
			fmt.Fprint(script.Stdout(), rounds[number-1])
			return
		}
	}
	script.Fatalf("there is no round %d in:\n%s", number, text)
}
