env: { npm_config_fetch_retries: 0 }
setup: |
  fetch_with() {
    "$@" PRIVATE/
    "$@" DEFAULT/
    if "$@" UNKNOWN/; then exit 9; fi
  }
  fetch_with curl -fsS
  fetch_with node -e 'fetch(process.argv[1])'
  fetch_with CHECKOUT/target/postern/runtime/bin/java -cp CHECKOUT/e2e/target/test-classes dev.postern.e2e.support.Fetch
  git ls-remote DEFAULT/git/app 2>&1 | grep Username
  git ls-remote UNKNOWN/ 2>&1 | grep -i certificate
  npm view tea version | grep 7.7.7
  touch yarn.lock
  DIRECTORY/berry/node_modules/.bin/yarn npm info tea | grep 7.7.7
  # The mirror's answer is no POM. The test looks at what Maven asked it for.
  echo '<project><modelVersion>4.0.0</modelVersion><artifactId>a</artifactId><parent><groupId>tea</groupId><artifactId>parent</artifactId><version>1</version></parent></project>' >pom.xml
  mvn --quiet validate || true
requirements:
  - { id: private, steps: [goto: "PRIVATE/", expect: { text: Trusted }, request: "PRIVATE/"] }
  - { id: unknown, blocking: false, steps: [goto: "UNKNOWN/"] }
