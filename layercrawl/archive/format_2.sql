-- A layer's fallback fetches within its first source's task. Null stands for the task's connector.
ALTER TABLE pages ADD COLUMN connector TEXT;
ALTER TABLE pages ADD COLUMN source TEXT;
ALTER TABLE pages ADD COLUMN passed_on TEXT NOT NULL DEFAULT '{}';  -- JSON: by account, why it went to the fallback

CREATE TABLE quotas (
    quota TEXT NOT NULL,  -- the platform, and a hash of the key
    day TEXT NOT NULL,    -- in the platform's time zone
    requests INTEGER NOT NULL,
    PRIMARY KEY (quota, day)
);

-- Lists of candidates that the researcher has coded by hand. Later ones win.
CREATE TABLE codings (
    id INTEGER PRIMARY KEY,
    at TEXT NOT NULL,
    file TEXT NOT NULL,
    accounts TEXT NOT NULL  -- JSON: by key, `include` and the columns that were added
);
