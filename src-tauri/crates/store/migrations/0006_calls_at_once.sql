-- A run may have several model calls open, each with its own reservation.
ALTER TABLE spending ADD COLUMN model_call TEXT NOT NULL DEFAULT '';

-- The summaries that an older version wrote, which are folded again when the database is opened.
-- One of its processes may still be running, and write more of them.
CREATE INDEX older_summaries ON runs (id) WHERE summary -> '$.running_calls' IS NULL;
