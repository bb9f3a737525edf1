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
  PRIMARY KEY (job_id, number, sequence)
);
