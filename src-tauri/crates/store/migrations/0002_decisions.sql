-- One row for each call that reached policy, with its first verdict. A fold of the log.
CREATE TABLE decisions (
    id INTEGER PRIMARY KEY,
    run TEXT NOT NULL,
    call TEXT NOT NULL,
    at INTEGER NOT NULL,
    workspace TEXT NOT NULL,
    tool TEXT NOT NULL,
    asked INTEGER NOT NULL,
    request TEXT NOT NULL,
    judgement TEXT NOT NULL,
    -- Whether a person refused it.
    refused INTEGER NOT NULL DEFAULT FALSE,
    UNIQUE (run, call)
);
CREATE INDEX asked_decisions ON decisions (tool) WHERE asked;

-- A revoked grant stays, so that history can show the rule that allowed a call.
CREATE TABLE grants (
    id TEXT PRIMARY KEY,
    title TEXT NOT NULL,
    text TEXT NOT NULL,
    scope TEXT NOT NULL,
    run TEXT NOT NULL,
    workspace TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    created_by TEXT NOT NULL,
    expires_at INTEGER,
    revoked INTEGER NOT NULL DEFAULT FALSE,
    uses INTEGER NOT NULL DEFAULT 0
);
