-- It decides the run's name. Empty where it is not known, and then the name has the base.
ALTER TABLE check_runs ADD COLUMN default_branch TEXT NOT NULL DEFAULT '';

-- The latest that is known of each pull request and merge group, whether or not it has a job.
CREATE TABLE github_candidates (
  tenant     TEXT NOT NULL REFERENCES tenants ON DELETE CASCADE,
  repository TEXT NOT NULL,
  -- A pull request's number, or a merge group's commit.
  id         TEXT NOT NULL,
  head       TEXT NOT NULL DEFAULT '',
  base       TEXT NOT NULL DEFAULT '',
  fork       INTEGER NOT NULL DEFAULT 0,
  -- Puts late events in order.
  event_at   BIGINT NOT NULL,
  -- Null while it is open.
  closed_at  BIGINT,
  PRIMARY KEY (tenant, repository, id)
);
CREATE INDEX github_candidates_by_head ON github_candidates (tenant, repository, head);
CREATE INDEX github_candidates_by_age ON github_candidates (closed_at);

INSERT INTO github_candidates (tenant, repository, id, event_at)
SELECT jobs.tenant, check_runs.repository, CAST(pull AS TEXT), max(event_at)
FROM check_runs JOIN jobs ON jobs.id = job_id
GROUP BY jobs.tenant, check_runs.repository, pull;
ALTER TABLE check_runs DROP COLUMN event_at;

-- One row: how far GitHub's log of deliveries has been read, and when a replica reads on.
CREATE TABLE github_log (
  read_to BIGINT NOT NULL,
  due_at  BIGINT NOT NULL
);
INSERT INTO github_log (read_to, due_at) VALUES (0, 0);

-- Events that GitHub failed to deliver.
CREATE TABLE github_redeliveries (
  guid      TEXT PRIMARY KEY,
  delivery  BIGINT NOT NULL,
  failed_at BIGINT NOT NULL,
  tries     INTEGER NOT NULL DEFAULT 0,
  -- Null once the gateway has answered it.
  due_at    BIGINT
);
