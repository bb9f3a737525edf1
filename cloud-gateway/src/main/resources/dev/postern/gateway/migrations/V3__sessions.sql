-- A fix from a session's edits can go only to the runner that has the session.
ALTER TABLE jobs ADD COLUMN only_runner TEXT NOT NULL DEFAULT '';

CREATE TABLE steps (
  job_id  TEXT NOT NULL REFERENCES jobs (id) ON DELETE CASCADE,
  number  INTEGER NOT NULL,
  id      TEXT NOT NULL,
  -- A sealed postern.v1.Action, kept only until its job has finished.
  sealed  ${bytes},
  pending INTEGER NOT NULL,
  -- A postern.v1.Reply in two parts: all but its text and image, and those.
  reply   ${bytes} NOT NULL,
  content ${bytes} NOT NULL,
  PRIMARY KEY (job_id, number),
  UNIQUE (job_id, id)
);
CREATE INDEX steps_waiting ON steps (pending, job_id, number);
