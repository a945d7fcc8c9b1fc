-- The first tables. Each later format_N.sql adds to them, and docs/architecture.md explains the whole.
CREATE TABLE project (id TEXT NOT NULL);

-- The journal, in the order in which it is applied to the graph.
CREATE TABLE entries (
    id INTEGER PRIMARY KEY,
    type TEXT NOT NULL,  -- seeds, hop, round, task, round_end, hop_end
    hop INTEGER NOT NULL,
    at TEXT NOT NULL,
    data TEXT NOT NULL   -- JSON
);
CREATE INDEX entries_by_type ON entries (type, id);

CREATE TABLE tasks (
    id INTEGER PRIMARY KEY REFERENCES entries,
    round INTEGER NOT NULL REFERENCES entries,
    hop INTEGER NOT NULL,
    layer TEXT NOT NULL,
    connector TEXT NOT NULL,
    sampler TEXT,           -- null where the task resumes a deferred one
    size INTEGER NOT NULL,  -- accounts; 0 where the task traces messages to their authors
    state TEXT NOT NULL,    -- open, done, deferred, resumed, dropped
    next TEXT,              -- JSON: the accounts, part and cursor to fetch next
    pages INTEGER NOT NULL DEFAULT 0,
    finished INTEGER NOT NULL DEFAULT 0  -- accounts that have their outcome
);
CREATE INDEX tasks_by_round ON tasks (round);
CREATE INDEX tasks_by_hop ON tasks (hop);
CREATE INDEX tasks_by_state ON tasks (state, layer);

-- Whom each task is about, and so the index from an account to its pages.
CREATE TABLE selections (
    task INTEGER NOT NULL REFERENCES tasks,
    place INTEGER NOT NULL,
    key TEXT NOT NULL,
    parent TEXT,
    PRIMARY KEY (task, place)
) WITHOUT ROWID;
CREATE INDEX selections_by_key ON selections (key);

CREATE TABLE pages (
    position INTEGER PRIMARY KEY,  -- task * 1,000,000 + page number; the graph's `page` property
    task INTEGER NOT NULL REFERENCES tasks,
    fetched_at TEXT NOT NULL,
    url TEXT,
    status INTEGER,
    request TEXT NOT NULL,   -- JSON: accounts, part, cursor
    outcomes TEXT NOT NULL,  -- JSON, by account
    scope TEXT NOT NULL,     -- JSON
    body BLOB NOT NULL       -- the reply's own bytes, compressed with zlib
);

CREATE TABLE spending (
    hop INTEGER NOT NULL,
    layer TEXT NOT NULL,  -- empty for the time that the hop took as a whole
    requests INTEGER NOT NULL,
    seconds REAL NOT NULL,
    PRIMARY KEY (hop, layer)
);
