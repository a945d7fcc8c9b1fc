-- A slot is one sampler of the config, named by its layer (or *) and its rule, such as telegram/bfs.
ALTER TABLE tasks ADD COLUMN slot TEXT;
UPDATE tasks SET slot = layer || '/' || sampler;
ALTER TABLE selections ADD COLUMN depth INTEGER;  -- from the seeds, where the sampler counts it

-- Where each sampler stands.
CREATE TABLE samplers (
    slot TEXT PRIMARY KEY,
    definition TEXT NOT NULL,  -- JSON: its settings, its layers, and what it `records` as its sample
    is_mixed INTEGER NOT NULL, -- whether the definition has ever changed
    rounds INTEGER NOT NULL,
    state TEXT NOT NULL,       -- JSON
    queue TEXT NOT NULL        -- JSON: picks for which there has been no room yet
);
INSERT INTO samplers
SELECT slot, json_object('records', 'accounts', 'layers', json_array(layer)), 0, rounds,
       json_quote((SELECT value FROM entries, json_each(data, '$.states') WHERE entries.id = last AND key = layer)), '[]'
FROM (SELECT slot, layer, count(DISTINCT round) AS rounds, max(round) AS last FROM tasks WHERE slot IS NOT NULL GROUP BY slot);

-- What was sampled, where that differs from what was fetched: a walk's visits, with repeats, or chosen edges.
CREATE TABLE steps (
    id INTEGER PRIMARY KEY,
    slot TEXT NOT NULL,
    source TEXT,  -- null for a start or a jump
    target TEXT   -- null for all ties to the accounts of this level and earlier ones
);
CREATE INDEX steps_by_source ON steps (slot, source);
CREATE INDEX steps_by_target ON steps (slot, target);

-- The tasks' sizes, added up, since a walk makes a task for every account.
CREATE TABLE selected (
    hop INTEGER NOT NULL,
    layer TEXT NOT NULL,
    slot TEXT NOT NULL,
    accounts INTEGER NOT NULL,
    PRIMARY KEY (hop, layer, slot)
) WITHOUT ROWID;
INSERT INTO selected SELECT hop, layer, slot, sum(size) FROM tasks WHERE slot IS NOT NULL GROUP BY hop, layer, slot;
CREATE INDEX pauses ON entries (id) WHERE type = 'round_end' AND instr(data, '"paused":{"');
