.PHONY: build install dist test test-real lint guest models table bench race fuzz

# The committed guest is built by this version, and another would give other bytes.
GUEST_GO := go1.26.8
FUZZ_TIME ?= 10m

build:
	go build -o bin/harness ./harness

# Into GOBIN, or else ~/go/bin.
install:
	go install ./harness

# PLATFORMS=linux/arm64 builds one alone.
dist:
	go run ./deploy/dist $(PLATFORMS)

test:
	go test -timeout 20m ./...

# Tests against real things, which .ci/run sets up. What is missing is a failure.
test-real:
	go test -tags real -timeout 15m -run '^TestReal' $$(grep -rlx --include='*_test.go' '//go:build real' . | xargs dirname | sort -u)

lint:
	go vet -tags real ./...
	GOOS=wasip1 GOARCH=wasm go vet ./sandbox/wasm/guest
	golangci-lint run

guest:
	GOTOOLCHAIN=$(GUEST_GO) go run ./sandbox/wasm/build
	GOTOOLCHAIN=$(GUEST_GO) go run ./sandbox/docker/build

# Both resume. See docs/shipped.md.
models:
	go run ./harness/recipe models

table:
	go run ./harness/recipe table

# BENCH="sft qwen" measures some groups, and BENCH="-from sft" resumes.
bench: build
	go run ./bench $(BENCH)

race:
	GORACE=atexit_sleep_ms=0 go test -race -timeout 60m ./...

# Each fuzzer leaves a log, and runs again only when its package changes. make -j N runs N at once.
fuzzers = $(shell grep -rHo --include='*_test.go' '^func Fuzz[A-Za-z]*' */ | sed 's|/[^/]*:func |/|')
fuzz_logs = .cache/fuzz/$(FUZZ_TIME)

.SECONDEXPANSION:
fuzz: $(fuzzers:%=$(fuzz_logs)/%.log)

# By default Go would spend up to a minute on shrinking each input that reaches new code.
$(fuzz_logs)/%.log: $$(wildcard $$(*D)/*.go)
	@mkdir -p $(@D)
	go test ./$(*D) -run '^$$' -fuzz '^$(*F)$$' -fuzztime $(FUZZ_TIME) -fuzzminimizetime 100x -parallel 1 >$@.part || { tail -n 40 $@.part; false; }
	@mv $@.part $@

include kernels/cuda/cuda.mk
