-- A row is made when an upload is about to be stored, so that no bytes are kept that nothing knows of.
CREATE TABLE snapshots (
  -- Where the blob store has it.
  place      TEXT PRIMARY KEY,
  tenant     TEXT NOT NULL REFERENCES tenants,
  id         TEXT NOT NULL,
  size       BIGINT NOT NULL,
  whole      INTEGER NOT NULL DEFAULT 0,
  expires_at BIGINT NOT NULL
);
CREATE INDEX snapshots_by_id ON snapshots (tenant, id);
CREATE INDEX snapshots_by_expiry ON snapshots (expires_at);

-- What unfinished jobs need. A job's spec goes when it finishes, and these rows with it.
CREATE TABLE job_snapshots (
  job_id TEXT NOT NULL REFERENCES job_specs ON DELETE CASCADE,
  id     TEXT NOT NULL,
  place  TEXT NOT NULL,
  PRIMARY KEY (job_id, id)
);
CREATE INDEX job_snapshots_by_place ON job_snapshots (place);
