# Each target installs the tools that it needs, and says so.
PREFIX ?= $(HOME)/.local

.PHONY: demo test build install dist images lint format clean
.NOTPARALLEL:

demo: build
	@scripts/tools review
	target/postern/bin/postern review examples/tea-shop --out target/demo

test: lint
	@scripts/tools review
	scripts/mvn verify --projects '!e2e'
	@scripts/assemble
	scripts/mvn verify --projects e2e

build:
	@scripts/tools build
	scripts/mvn --quiet package --projects '!e2e' -Dmaven.test.skip
	@scripts/assemble

install: build
	@scripts/tools review
	@scripts/install '$(PREFIX)'

dist: build
	@scripts/tools check
	@scripts/dist

images: build
	@images/build

lint:
	@scripts/tools build check
	scripts/lint

format:
	@scripts/tools build
	scripts/mvn --quiet spotless:apply

clean:
	rm -rf target */target runner/*/target
