CREATE TABLE repositories (
  tenant   TEXT NOT NULL REFERENCES tenants ON DELETE CASCADE,
  name     TEXT NOT NULL,
  url      TEXT NOT NULL,
  pool     TEXT NOT NULL,
  -- A digest of the URL, as it is compared.
  address  TEXT NOT NULL,
  -- A postern.api.v1.Repository, which holds no secret.
  settings ${bytes} NOT NULL,
  PRIMARY KEY (tenant, name),
  UNIQUE (tenant, address)
);

CREATE TABLE repository_secrets (
  tenant     TEXT NOT NULL,
  repository TEXT NOT NULL,
  name       TEXT NOT NULL,
  sealed     ${bytes} NOT NULL,
  PRIMARY KEY (tenant, repository, name),
  FOREIGN KEY (tenant, repository) REFERENCES repositories ON DELETE CASCADE
);

-- A sealed postern.api.v1.SubmitJobRequest, for a rerun. A job that brought a secret has none.
CREATE TABLE job_requests (
  job_id TEXT PRIMARY KEY REFERENCES jobs (id) ON DELETE CASCADE,
  sealed ${bytes} NOT NULL
);

-- Who is signed in to the dashboard.
CREATE TABLE sign_ins (
  digest     TEXT PRIMARY KEY,
  token_id   TEXT NOT NULL REFERENCES tokens ON DELETE CASCADE,
  expires_at BIGINT NOT NULL
);
CREATE INDEX sign_ins_by_token ON sign_ins (token_id, expires_at);

-- Which tenant a GitHub organisation or user belongs to.
CREATE TABLE github_accounts (
  account TEXT PRIMARY KEY,
  tenant  TEXT NOT NULL REFERENCES tenants ON DELETE CASCADE
);

-- GitHub's limits are for each installation, so all replicas keep to one time for its next call.
CREATE TABLE github_installations (
  id      BIGINT PRIMARY KEY,
  next_at BIGINT NOT NULL DEFAULT 0
);

CREATE TABLE check_runs (
  job_id       TEXT PRIMARY KEY REFERENCES jobs (id) ON DELETE CASCADE,
  installation BIGINT NOT NULL REFERENCES github_installations,
  -- OWNER/NAME.
  repository   TEXT NOT NULL,
  pull         BIGINT NOT NULL,
  head         TEXT NOT NULL,
  -- The pull request's own time of change, which puts late events in order.
  event_at     BIGINT NOT NULL,
  -- GitHub's id, and 0 until it is known.
  run_id       BIGINT NOT NULL DEFAULT 0,
  -- The changes to the job that GitHub has not been shown.
  behind       INTEGER NOT NULL DEFAULT 1,
  -- A digest of what it was last shown.
  shown        TEXT NOT NULL DEFAULT '',
  tries        INTEGER NOT NULL DEFAULT 0,
  due_at       BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX check_runs_behind ON check_runs (installation) WHERE behind > 0;
CREATE INDEX check_runs_by_pull ON check_runs (repository, pull);
CREATE INDEX check_runs_by_head ON check_runs (repository, head);
