-- The log. `id` orders commits across runs, so that other processes can follow them.
CREATE TABLE events (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    run TEXT NOT NULL,
    seq INTEGER NOT NULL,
    json TEXT NOT NULL,
    hash TEXT NOT NULL,
    UNIQUE (run, seq)
);

CREATE TRIGGER events_are_append_only BEFORE UPDATE ON events
BEGIN
    SELECT RAISE(ABORT, 'events cannot be changed');
END;

-- Folds of the log, written in the same transaction as their events.
CREATE TABLE runs (
    id TEXT PRIMARY KEY,
    status TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    -- The task and the folder in lower case.
    searchable TEXT NOT NULL,
    summary TEXT NOT NULL
);
CREATE INDEX runs_by_age ON runs (created_at);
CREATE INDEX runs_by_status ON runs (status);

CREATE TABLE spending (
    run TEXT NOT NULL,
    at INTEGER NOT NULL,
    nanos INTEGER NOT NULL,
    settled INTEGER NOT NULL
);
CREATE INDEX spending_by_time ON spending (at);
CREATE INDEX open_reservations ON spending (run) WHERE NOT settled;

-- What any process may leave for a run's owner: answers, messages and requests to stop.
CREATE TABLE approvals (
    id TEXT PRIMARY KEY,
    run TEXT NOT NULL,
    request TEXT NOT NULL,
    open INTEGER NOT NULL,
    answer TEXT
);
CREATE INDEX open_approvals ON approvals (run) WHERE open;

CREATE TABLE messages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    run TEXT NOT NULL,
    text TEXT NOT NULL
);

CREATE TABLE stop_requests (run TEXT PRIMARY KEY);
