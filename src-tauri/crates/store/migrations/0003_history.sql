ALTER TABLE runs ADD COLUMN workspace TEXT NOT NULL DEFAULT '';
ALTER TABLE runs ADD COLUMN model TEXT NOT NULL DEFAULT '';
UPDATE runs SET workspace = summary ->> '$.setup.workspace', model = summary ->> '$.setup.model_id';
-- Holds every column that a search filters on, so that none has to read the summaries.
CREATE INDEX runs_for_search ON runs (created_at, id, status, workspace, model, searchable);
DROP INDEX runs_by_age;

-- Spending outlives a run that is deleted, so it names the folder and the model itself.
ALTER TABLE spending ADD COLUMN workspace TEXT NOT NULL DEFAULT '';
ALTER TABLE spending ADD COLUMN model TEXT NOT NULL DEFAULT '';
ALTER TABLE spending ADD COLUMN saved_nanos INTEGER NOT NULL DEFAULT 0;
UPDATE spending SET workspace = runs.workspace, model = runs.model FROM runs WHERE runs.id = spending.run;

-- The rest is folded from the log after the fact, up to the event that this names, so that it costs a step nothing.
CREATE TABLE indexed_through (id INTEGER NOT NULL);
INSERT INTO indexed_through VALUES (0);

-- Each tool call and connection, with the events that hold its arguments.
CREATE TABLE calls (
    id INTEGER PRIMARY KEY,
    run TEXT NOT NULL,
    call TEXT NOT NULL,
    at INTEGER NOT NULL,
    tool TEXT NOT NULL,
    verdict TEXT NOT NULL DEFAULT 'undecided',
    -- The deciding rules, each between two line feeds.
    rules TEXT NOT NULL DEFAULT '',
    reason TEXT NOT NULL DEFAULT '',
    outcome TEXT,
    asked_at INTEGER,
    answered_at INTEGER,
    proposed_seq INTEGER NOT NULL,
    asked_seq INTEGER,
    edited_seq INTEGER,
    executed_seq INTEGER,
    UNIQUE (run, call)
);
CREATE INDEX calls_for_search ON calls (run, tool, verdict, rules);
CREATE INDEX calls_that_asked ON calls (asked_at) WHERE asked_at IS NOT NULL;

-- A passage is the searchable text of a stretch of one run's events.
CREATE TABLE passages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    run TEXT NOT NULL,
    first_seq INTEGER NOT NULL,
    last_seq INTEGER NOT NULL
);
CREATE INDEX passages_by_run ON passages (run);
CREATE VIRTUAL TABLE passage_text USING fts5 (text, content = '', contentless_delete = 1, tokenize = 'trigram case_sensitive 1');
