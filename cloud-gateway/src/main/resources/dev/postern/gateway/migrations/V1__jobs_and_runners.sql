-- For SQLite and PostgreSQL alike. Times are milliseconds since 1970.
-- A released script never changes: add another.

CREATE TABLE authorities (
  generation INTEGER PRIMARY KEY,
  -- The key and its certificate in PEM, sealed.
  sealed     ${bytes} NOT NULL,
  -- The same key, certified by the generation before.
  endorsed   TEXT NOT NULL
);

CREATE TABLE tenants (
  name           TEXT PRIMARY KEY,
  -- A postern.admin.v1.Tenant, without its secret.
  settings       ${bytes} NOT NULL,
  webhook_secret ${bytes},
  -- Repeats the settings, for looking it up. With 0 the gateway's own applies.
  retention      BIGINT NOT NULL DEFAULT 0,
  -- Its jobs are being deleted, after which it is too.
  deleted        INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE pools (
  tenant      TEXT NOT NULL REFERENCES tenants ON DELETE CASCADE,
  name        TEXT NOT NULL,
  description TEXT NOT NULL DEFAULT '',
  PRIMARY KEY (tenant, name)
);

CREATE TABLE tokens (
  id         TEXT PRIMARY KEY,
  digest     TEXT NOT NULL UNIQUE,
  -- Empty for an admin token.
  tenant     TEXT NOT NULL,
  pool       TEXT NOT NULL,
  uses_left  INTEGER NOT NULL,
  expires_at BIGINT NOT NULL,
  -- A postern.admin.v1.Token, without its secret.
  record     ${bytes} NOT NULL
);
CREATE INDEX tokens_by_tenant ON tokens (tenant);
CREATE INDEX tokens_by_expiry ON tokens (expires_at);

CREATE TABLE runners (
  id              TEXT PRIMARY KEY,
  key_fingerprint TEXT NOT NULL UNIQUE,
  tenant          TEXT NOT NULL REFERENCES tenants ON DELETE CASCADE,
  pool            TEXT NOT NULL,
  enrolled_at     BIGINT NOT NULL,
  revoked_at      BIGINT NOT NULL DEFAULT 0,
  -- The CA that it was last told to pin.
  authority       TEXT NOT NULL DEFAULT '',
  -- The rest is from its latest stream. Only the one named here may be given work.
  stream          TEXT NOT NULL DEFAULT '',
  instance        TEXT NOT NULL DEFAULT '',
  version         TEXT NOT NULL DEFAULT '',
  capabilities    TEXT NOT NULL DEFAULT '',
  capacity        INTEGER NOT NULL DEFAULT 0,
  frozen          INTEGER NOT NULL DEFAULT 0,
  seen_at         BIGINT NOT NULL DEFAULT 0,
  duplicate_at    BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX runners_by_pool ON runners (tenant, pool, revoked_at);

CREATE TABLE jobs (
  position        ${serial},
  id              TEXT NOT NULL UNIQUE,
  tenant          TEXT NOT NULL REFERENCES tenants,
  pool            TEXT NOT NULL,
  caller          TEXT NOT NULL,
  -- A digest, since a URL can be longer than an index allows.
  repository      TEXT NOT NULL,
  ref             TEXT NOT NULL,
  -- The capabilities that a runner needs for it.
  needs           TEXT NOT NULL,
  -- Its place in the queue, where each repository gets one job in each turn.
  turn            BIGINT NOT NULL,
  idempotency_key TEXT,
  request_digest  TEXT,
  state           TEXT NOT NULL,
  -- When the job is given up, if it has not started.
  deadline        BIGINT NOT NULL,
  finished_at     BIGINT,
  -- The runner that may report on the latest attempt. Clearing it fences that attempt.
  runner_id       TEXT,
  lease_until     BIGINT NOT NULL DEFAULT 0,
  last_event      BIGINT NOT NULL DEFAULT 0,
  -- The attempts that a runner has acknowledged.
  begun           INTEGER NOT NULL DEFAULT 0,
  -- A postern.api.v1.Job.
  snapshot        ${bytes} NOT NULL,
  UNIQUE (tenant, idempotency_key)
);
CREATE INDEX jobs_by_tenant ON jobs (tenant, position);
CREATE INDEX jobs_in_queue ON jobs (state, tenant, pool, turn, position);
CREATE INDEX jobs_by_repository ON jobs (state, tenant, pool, repository, turn);
CREATE INDEX jobs_by_deadline ON jobs (state, deadline);
CREATE INDEX jobs_by_runner ON jobs (runner_id, state);
CREATE INDEX jobs_by_age ON jobs (tenant, finished_at);

-- A sealed postern.v1.JobSpec, kept only until its job has finished.
CREATE TABLE job_specs (
  job_id TEXT PRIMARY KEY REFERENCES jobs (id) ON DELETE CASCADE,
  sealed ${bytes} NOT NULL
);

-- A row is made when an upload starts, so that it counts against its job's limits.
CREATE TABLE blobs (
  job_id TEXT NOT NULL REFERENCES jobs (id) ON DELETE CASCADE,
  sha256 TEXT NOT NULL,
  size   BIGINT NOT NULL,
  whole  INTEGER NOT NULL DEFAULT 0,
  PRIMARY KEY (job_id, sha256)
);

-- Webhook calls that have not yet succeeded.
CREATE TABLE deliveries (
  id     TEXT PRIMARY KEY,
  tenant TEXT NOT NULL REFERENCES tenants ON DELETE CASCADE,
  body   TEXT NOT NULL,
  tries  INTEGER NOT NULL DEFAULT 0,
  due_at BIGINT NOT NULL
);
CREATE INDEX deliveries_by_time ON deliveries (due_at);
