# Each target installs the tools that it needs, and says so.
PREFIX ?= $(HOME)/.local
SEED ?= 1

RUN_TESTS = scripts/trusted scripts/no-skips
MODULE_TESTS = $(RUN_TESTS) scripts/mvn verify --threads 2 --projects '!e2e'

.PHONY: demo check test chaos bench testable build trained install dist images dist-key images-key lint format clean
.NOTPARALLEL:

demo: build
	@scripts/tools review
	scripts/trusted target/postern/bin/postern review examples/tea-shop --out target/demo

check: lint
	@scripts/tools review servers
	$(MODULE_TESTS) -DexcludedGroups=browser,tools

test: lint
	@scripts/tools review servers
	$(MODULE_TESTS)
	@scripts/assemble
	@scripts/train
	$(RUN_TESTS) scripts/e2e short

chaos: testable
	$(RUN_TESTS) scripts/e2e long -Dseed='$(SEED)'

bench: testable
	scripts/bench '$(ONLY)'

testable:
	@scripts/tools build check review servers
	scripts/mvn --quiet package --projects '!e2e' -DskipTests
	@scripts/assemble
	@scripts/train

build:
	@scripts/tools build
	scripts/mvn --quiet package --projects '!e2e' -Dmaven.test.skip
	@scripts/assemble

trained: build
	@scripts/tools review
	@scripts/train

install: trained
	@scripts/install '$(PREFIX)'

dist: dist-key trained
	@scripts/dist

images: images-key trained
	@images/build
	@images/export

# These come before the build, so that a bad SIGN_KEY costs no time.
dist-key:
	@scripts/tools check
	@scripts/sign --prepare target/dist

images-key:
	@scripts/tools images
	@scripts/sign --prepare target/images

lint:
	@scripts/tools build check
	scripts/lint

format:
	@scripts/tools build
	scripts/mvn --quiet spotless:apply
	scripts/values-reference >docs/values.md

clean:
	rm -rf target */target runner/*/target
