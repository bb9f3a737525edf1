-- 0 for a held item that nobody has asked for, under a rule with onRequest.
ALTER TABLE items ADD COLUMN queued INTEGER NOT NULL DEFAULT 1;
CREATE INDEX items_in_queue ON items (standing, queued);

-- The signed jobs that have been taken, so that none is taken again before its signature expires.
CREATE TABLE signed_jobs (
  job_id     TEXT PRIMARY KEY,
  -- The latest attempt, and how many there have been.
  number     INTEGER NOT NULL,
  runs       INTEGER NOT NULL,
  -- That attempt ended with no result, so another may follow.
  lost       INTEGER NOT NULL,
  signer     TEXT NOT NULL,
  kept_until BIGINT NOT NULL
);
CREATE INDEX signed_jobs_by_age ON signed_jobs (kept_until);

CREATE TABLE signed_steps (
  job_id TEXT NOT NULL REFERENCES signed_jobs ON DELETE CASCADE,
  id     TEXT NOT NULL,
  number INTEGER NOT NULL,
  PRIMARY KEY (job_id, id)
);
