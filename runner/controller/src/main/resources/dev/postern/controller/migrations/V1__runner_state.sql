-- Times are milliseconds since 1970. A released script never changes: add another.

-- Attempts that have not yet reported their result.
CREATE TABLE attempts (
  job_id TEXT NOT NULL,
  number INTEGER NOT NULL,
  -- A sealed postern.state.v1.AttemptState.
  sealed BLOB NOT NULL,
  PRIMARY KEY (job_id, number)
);

-- Outlives the events, so that an attempt's numbers never start again.
CREATE TABLE event_counters (
  job_id        TEXT NOT NULL,
  number        INTEGER NOT NULL,
  last_sequence BIGINT NOT NULL,
  touched_at    BIGINT NOT NULL,
  PRIMARY KEY (job_id, number)
);

-- Released events that the gateway has not yet stored.
CREATE TABLE outbox (
  job_id   TEXT NOT NULL,
  number   INTEGER NOT NULL,
  sequence BIGINT NOT NULL,
  -- A postern.tunnel.v1.Event.
  event    BLOB NOT NULL,
  -- The ledger entry that released it, if it carries content.
  entry    BIGINT,
  PRIMARY KEY (job_id, number, sequence)
);

CREATE TABLE ledger (
  sequence INTEGER PRIMARY KEY,
  -- These three repeat what the line says, for looking it up.
  event    TEXT NOT NULL,
  job_id   TEXT NOT NULL,
  hash     TEXT NOT NULL,
  -- Signed JSON, exactly as it was printed and is exported.
  line     TEXT NOT NULL
);
CREATE INDEX ledger_by_job ON ledger (job_id, sequence);
CREATE INDEX ledger_by_event ON ledger (event, sequence);

-- Artifacts. Their bytes are encrypted files in the vault.
CREATE TABLE items (
  id         TEXT PRIMARY KEY,
  job_id     TEXT NOT NULL,
  number     INTEGER NOT NULL,
  -- held and unsent ones must stay; a kept one may make room; a gone one has no bytes.
  standing   TEXT NOT NULL,
  size       BIGINT NOT NULL,
  announced  INTEGER NOT NULL DEFAULT 0,
  created_at BIGINT NOT NULL,
  expires_at BIGINT NOT NULL,
  -- A postern.console.v1.Item.
  record     BLOB NOT NULL
);
CREATE INDEX items_by_attempt ON items (job_id, number);
CREATE INDEX items_by_standing ON items (standing, created_at, size);

-- Each finished attempt as a sealed postern.api.v1.Job, before the policy cut it down.
CREATE TABLE reports (
  job_id      TEXT NOT NULL,
  number      INTEGER NOT NULL,
  finished_at BIGINT NOT NULL,
  sealed      BLOB NOT NULL,
  PRIMARY KEY (job_id, number)
);
CREATE INDEX reports_by_age ON reports (finished_at);

-- What attempts have asked to check, for the hourly limits of their profiles.
CREATE TABLE usage (
  job_id     TEXT NOT NULL,
  number     INTEGER NOT NULL,
  profile    TEXT NOT NULL,
  charged_at BIGINT NOT NULL,
  steps      INTEGER NOT NULL,
  verdicts   INTEGER NOT NULL,
  PRIMARY KEY (job_id, number)
);
CREATE INDEX usage_by_age ON usage (charged_at);
