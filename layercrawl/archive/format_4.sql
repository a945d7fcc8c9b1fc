-- What `match` has found. Only the last row of each kind keeps its pairs.
CREATE TABLE matchings (
    id INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,   -- actors, or copies; the latter also have an entry in the journal
    at TEXT NOT NULL,
    hop INTEGER NOT NULL,
    mode TEXT,            -- cautious or balanced; null for copies, and where the matches were taken back
    size INTEGER NOT NULL,
    basis TEXT NOT NULL,  -- a fingerprint of what it was made from
    pairs BLOB            -- JSON, compressed with zlib
);

-- What belongs in a methods section, and is no part of the replay.
CREATE TABLE events (
    id INTEGER PRIMARY KEY,
    type TEXT NOT NULL,  -- stop or forget
    hop INTEGER NOT NULL,  -- the last one before it
    at TEXT NOT NULL,
    data TEXT NOT NULL   -- JSON
);

-- Keyed hashes of the keys that `forget` has erased.
CREATE TABLE forgotten (hash TEXT PRIMARY KEY) WITHOUT ROWID;
