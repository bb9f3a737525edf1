-- Who has signed in through the OpenID provider, with a browser or with the postern command.
CREATE TABLE provider_sign_ins (
  digest     TEXT PRIMARY KEY,
  subject    TEXT NOT NULL,
  expires_at BIGINT NOT NULL,
  -- A postern.v1.Principal.
  principal  ${bytes} NOT NULL
);
CREATE INDEX provider_sign_ins_by_subject ON provider_sign_ins (subject, expires_at);
CREATE INDEX provider_sign_ins_by_expiry ON provider_sign_ins (expires_at);

-- Requests for held artifacts. One that its runner has received stays, to count against the hourly limits.
CREATE TABLE release_requests (
  id         TEXT PRIMARY KEY,
  job_id     TEXT NOT NULL REFERENCES jobs (id) ON DELETE CASCADE,
  tenant     TEXT NOT NULL,
  -- The caller's id.
  owner      TEXT NOT NULL,
  artifacts  INTEGER NOT NULL,
  created_at BIGINT NOT NULL,
  pending    INTEGER NOT NULL,
  -- A postern.tunnel.v1.ReleaseRequest.
  request    ${bytes} NOT NULL
);
CREATE INDEX release_requests_by_job ON release_requests (job_id);
CREATE INDEX release_requests_by_age ON release_requests (tenant, created_at);
CREATE INDEX release_requests_pending ON release_requests (pending, tenant);

CREATE TABLE attestations (
  job_id      TEXT PRIMARY KEY REFERENCES jobs (id) ON DELETE CASCADE,
  -- A postern.v1.Attestation.
  attestation ${bytes} NOT NULL
);

-- A sealed postern.v1.Signature, kept as long as the step's action.
ALTER TABLE steps ADD COLUMN signature ${bytes};

-- The caller's id.
ALTER TABLE snapshots ADD COLUMN uploader TEXT NOT NULL DEFAULT '';
