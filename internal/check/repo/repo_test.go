package repo

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/classcheck/classcheck/internal/check/config"
	"github.com/classcheck/classcheck/internal/check/lint"
	"github.com/classcheck/classcheck/internal/check/suite"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/model"
)

// unknownField returns the error for an unknown field at a line.
func unknownField(file string, line int, field string) lint.Finding {
	problem := model.Problem{Position: model.Position{File: file, Line: line}, Object: "Acme one", Field: field, Message: "unknown field"}
	return lint.Finding{Problem: problem, Rule: lint.UnknownField, Severity: lint.Error}
}

// resultOf returns the result of one target that has been judged.
func resultOf(findings ...lint.Finding) *Result {
	return &Result{Targets: []*Target{{Findings: findings, outcomes: []*outcome{{}}}}}
}

func TestEachFindingOfTheBaseExcusesOneOnly(t *testing.T) {
	g := NewWithT(t)
	file := filepath.Join(t.TempDir(), "one.yaml")
	g.Expect(os.WriteFile(file, nil, 0o600)).To(Succeed())

	base := resultOf(unknownField(file, 3, "spec.disks[0].sze"), unknownField("renamed.yaml", 3, "spec.zone"))
	today := resultOf(unknownField(file, 8, "spec.disks[1].sze"), unknownField(file, 9, "spec.disks[2].sze"), unknownField(file, 12, "spec.zone"))
	today.dropOld(base, func(path string) string { return path })
	g.Expect(today.Targets[0].Findings).To(Equal([]lint.Finding{unknownField(file, 9, "spec.disks[2].sze")}))
}

func TestTheBaseKeepsItsOwnValuesAndVersion(t *testing.T) {
	g := NewWithT(t)
	today := &config.Config{File: config.File{CAPIVersion: "v1.10", Exclude: []string{"old"}, Values: config.Values{EnvFile: "new.env"}}}
	old := &config.Config{File: config.File{CAPIVersion: "v1.12", Values: config.Values{EnvFile: "old.env"}}}

	base := Options{Config: today, Settings: input.Sources{CAPIVersion: "v1.10"}}.withInputOf(old)
	g.Expect(base.Settings.CAPIVersion).To(Equal("v1.12"))
	g.Expect(base.Config.EnvFile).To(Equal("old.env"))
	g.Expect(base.Config.Exclude).To(Equal([]string{"old"}))

	fromFlag := Options{Config: today, Settings: input.Sources{CAPIVersion: "v1.11"}}.withInputOf(old)
	g.Expect(fromFlag.Settings.CAPIVersion).To(Equal("v1.11"))
}

func TestAnUnknownFieldInManyItemsIsOneFinding(t *testing.T) {
	joined := Joined([]lint.Finding{unknownField("a", 1, "rules[0].action"), unknownField("a", 2, "rules[1].action"), unknownField("a", 3, "rules[1].port")})
	NewWithT(t).Expect(joined).To(HaveExactElements(HaveField("Hint", " (likewise in 1 more place)"), HaveField("Field", "rules[1].port")))
}

func TestATargetIsAnErrorOnlyIfNoCaseWasJudged(t *testing.T) {
	g := NewWithT(t)
	stopped := &outcome{err: errors.New("a file is missing")}
	for status, outcomes := range map[suite.Status][]*outcome{suite.Unjudged: {stopped}, suite.Passed: {stopped, {}}} {
		target := &Target{Files: []string{"one.yaml"}, outcomes: outcomes}
		target.Findings = target.rawFindings()
		(&Result{Targets: []*Target{target}}).settle()
		g.Expect(target.Status).To(Equal(status))
		g.Expect(target.Findings).To(HaveLen(1))
	}
}

func TestAnotherProvidersKindIsNoSlip(t *testing.T) {
	g := NewWithT(t)
	g.Expect(isSlipOf("AWSMachneTemplate", "AWSMachineTemplate")).To(BeTrue())
	g.Expect(isSlipOf("GCPMachineTemplate", "AWSMachineTemplate")).To(BeFalse())
}
