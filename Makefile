# Where test-e2e runs: embedded, envtest, existing or kind.
BACKEND ?= embedded
# The cluster for BACKEND=existing, which otherwise starts one from local processes, and for USE_EXISTING_CLUSTER.
E2E_KUBECONFIG ?=
USE_EXISTING_CLUSTER ?= false
SKIP_RESOURCE_CLEANUP ?= false
# An older release of Cluster API for BACKEND=existing, such as v1.13.6.
E2E_CAPI_VERSION ?=
# Regular expressions that pick the specs to run, and those that test-e2e leaves out.
GINKGO_FOCUS ?=
GINKGO_SKIP ?=
GINKGO_NODES ?= 1
ARTIFACTS ?= _artifacts
# A regular expression that picks the benchmarks.
BENCH ?= .
# The minors of Kubernetes whose tables flag-tables rewrites, such as 1.37. Empty means all.
MINORS ?=
# RACE=1 turns on the race detector, which needs a C compiler.
RACE ?=
# classcheck never loads kustomize's Go plugins. Without them, each binary is a quarter smaller and links much faster.
export GOFLAGS += -tags=kustomize_disable_go_plugin_support
export BACKEND E2E_CAPI_VERSION E2E_KUBECONFIG USE_EXISTING_CLUSTER SKIP_RESOURCE_CLEANUP GINKGO_FOCUS GINKGO_SKIP GINKGO_NODES ARTIFACTS

GOLANGCI_LINT_VERSION := v2.12.2
GOLANGCI_LINT := bin/tools/$(GOLANGCI_LINT_VERSION)/golangci-lint
ACTIONLINT_VERSION := v1.7.12
ACTIONLINT := bin/tools/$(ACTIONLINT_VERSION)/actionlint
APIDIFF_VERSION := v0.0.0-20261211212107-2c960c75c82f
APIDIFF := bin/tools/$(APIDIFF_VERSION)/apidiff
# The commit with which the public packages have to stay compatible.
API_BASE := 6dd245a22253686646bd250323c60faf422199de
race := $(if $(RACE),-race)

.PHONY: help build test test-e2e test-browser test-pool test-provider test-external test-flags bench lint generate flag-tables verify verify-api

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "  %-14s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build bin/classcheck
	go build -o bin/classcheck ./cmd/classcheck

test: ## Run all tests but the Ginkgo suites, those in a browser and those with a real provider
	RACE=$(RACE) scripts/test

test-e2e: ## Reconcile classes with Cluster API and check the patched values; BACKEND=envtest, existing or kind for real servers
	scripts/test-e2e $(race)

test-browser: build ## Try the HTML pages in Chromium and Firefox; needs chromedriver and firefox on PATH
	go test -count 1 ./test/browser

test-pool: ## Run classcheck-pool's specs on a management cluster of local processes
	scripts/test-pool

test-provider: build ## Run the Docker provider's manager through --provider, and compare with a management cluster
	scripts/test-provider

test-external: ## Use the public packages from another module
	scripts/test-external

test-flags: ## Hold the table of flags and feature gates to the real programs of Kubernetes; needs micromamba
	programs=$$(scripts/envtest-assets kube-controller-manager kube-scheduler kubelet kubeadm) && \
		KUBERNETES_PROGRAMS=$$programs go test -count 1 ./internal/check/boot/flags/probe

bench: build ## Print the table of time and memory; BENCH_CLASS='DIR...' measures other classes
	KUBEBUILDER_ASSETS=$$(scripts/envtest-assets) DOCKER_PROVIDER=$$(scripts/docker-provider) \
		go test -run '^$$' -bench '$(BENCH)' -benchtime 1x -timeout 30m ./cmd/classcheck
	go test -run '^$$' -bench '$(BENCH)' -benchtime 5x .

lint: $(GOLANGCI_LINT) $(ACTIONLINT) ## Run go vet, golangci-lint and actionlint
	go vet ./...
	$(GOLANGCI_LINT) run
	$(ACTIONLINT) .github/workflows/*.yaml

generate: ## Rewrite the generated files
	go generate ./...

flag-tables: ## Rewrite the tables of flags and feature gates, which compiles Kubernetes; MINORS=1.37 picks some
	go run ./internal/check/boot/flags/generate $(MINORS)

verify: verify-api ## Check the public API, and that go.mod and the generated files are fresh
	go mod tidy -diff
	scripts/verify-generated

verify-api: $(APIDIFF) ## Check that no public package has changed incompatibly; needs the git history
	scripts/verify-api $(abspath $(APIDIFF)) $(API_BASE)

$(GOLANGCI_LINT):
	GOBIN=$(abspath $(@D)) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)

$(ACTIONLINT):
	GOBIN=$(abspath $(@D)) go install github.com/rhysd/actionlint/cmd/actionlint@$(ACTIONLINT_VERSION)

$(APIDIFF):
	GOBIN=$(abspath $(@D)) go install golang.org/x/exp/cmd/apidiff@$(APIDIFF_VERSION)
