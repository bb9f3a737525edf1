-- The id of the token that submitted the job, or 'github' for the App. No token owns an older job.
ALTER TABLE jobs ADD COLUMN owner TEXT NOT NULL DEFAULT '';
UPDATE jobs SET owner = 'github' WHERE id IN (SELECT job_id FROM check_runs);
