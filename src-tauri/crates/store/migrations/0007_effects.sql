-- Whether the run has come to rest since a person last looked at it.
ALTER TABLE runs ADD COLUMN unseen INTEGER NOT NULL DEFAULT FALSE;
CREATE INDEX unseen_runs ON runs (created_at) WHERE unseen;

-- The folders that had runs while `balanced` was the default policy. Each keeps that default until
-- it has a run under `contained`.
CREATE TABLE balanced_folders (workspace TEXT PRIMARY KEY);
INSERT INTO balanced_folders SELECT DISTINCT workspace FROM runs;
