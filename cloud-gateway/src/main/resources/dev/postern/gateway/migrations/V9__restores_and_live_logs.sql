-- What holds for the whole gateway.
CREATE TABLE properties (
  name  TEXT PRIMARY KEY,
  value ${bytes} NOT NULL
);

ALTER TABLE runners ADD COLUMN disk_full INTEGER NOT NULL DEFAULT 0;
-- A postern.tunnel.v1.LedgerPosition.
ALTER TABLE runners ADD COLUMN ledger ${bytes};

-- 1 for a finished job that has a held artifact.
ALTER TABLE jobs ADD COLUMN holds INTEGER NOT NULL DEFAULT 0;
CREATE INDEX jobs_holding ON jobs (runner_id) WHERE holds = 1;

CREATE TABLE live_logs (
  job_id TEXT NOT NULL REFERENCES jobs (id) ON DELETE CASCADE,
  name   TEXT NOT NULL,
  -- Where in the log this part starts.
  start  BIGINT NOT NULL,
  data   ${bytes} NOT NULL,
  PRIMARY KEY (job_id, name, start)
);
