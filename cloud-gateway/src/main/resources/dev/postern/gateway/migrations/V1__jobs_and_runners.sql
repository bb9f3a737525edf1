-- Times are milliseconds since 1970. A released script never changes: add another.

CREATE TABLE api_tokens (
  digest     TEXT PRIMARY KEY,
  tenant     TEXT NOT NULL,
  name       TEXT NOT NULL,
  expires_at BIGINT
);

CREATE TABLE enrolment_tokens (
  digest     TEXT PRIMARY KEY,
  tenant     TEXT NOT NULL,
  pool       TEXT NOT NULL,
  uses_left  INTEGER NOT NULL,
  expires_at BIGINT NOT NULL
);

CREATE TABLE runners (
  id              TEXT PRIMARY KEY,
  key_fingerprint TEXT NOT NULL UNIQUE,
  tenant          TEXT NOT NULL,
  pool            TEXT NOT NULL,
  enrolled_at     BIGINT NOT NULL,
  revoked_at      BIGINT
);

CREATE TABLE jobs (
  position        INTEGER PRIMARY KEY AUTOINCREMENT,
  id              TEXT NOT NULL UNIQUE,
  tenant          TEXT NOT NULL,
  pool            TEXT NOT NULL,
  caller          TEXT NOT NULL,
  idempotency_key TEXT,
  request_digest  TEXT,
  state           TEXT NOT NULL,
  -- When the job is given up, if it has not started.
  deadline        BIGINT NOT NULL,
  finished_at     BIGINT,
  -- The runner that may report on the latest attempt. Clearing it fences that attempt.
  runner_id       TEXT REFERENCES runners,
  lease_until     BIGINT NOT NULL DEFAULT 0,
  last_event      BIGINT NOT NULL DEFAULT 0,
  -- A postern.api.v1.Job.
  snapshot        BLOB NOT NULL,
  UNIQUE (tenant, idempotency_key)
);
CREATE INDEX jobs_by_tenant ON jobs (tenant, position);
CREATE INDEX jobs_in_queue ON jobs (state, tenant, pool, position);
CREATE INDEX jobs_by_deadline ON jobs (state, deadline);
CREATE INDEX jobs_by_runner ON jobs (runner_id, state);
CREATE INDEX jobs_by_age ON jobs (finished_at);

-- A sealed postern.v1.JobSpec, kept only until its job has finished.
CREATE TABLE job_specs (
  job_id TEXT PRIMARY KEY REFERENCES jobs (id) ON DELETE CASCADE,
  sealed BLOB NOT NULL
);
