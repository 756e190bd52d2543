-- The same as ../postgres/0003_submissions.sql, which says what each part is for.
ALTER TABLE deliveries RENAME TO submissions;
ALTER TABLE submissions ADD status TEXT NOT NULL DEFAULT 'pending';
ALTER TABLE submissions ADD submitted_at INTEGER NOT NULL DEFAULT 0;
ALTER TABLE submissions ADD task TEXT;
ALTER TABLE submissions ADD back_end INTEGER;
ALTER TABLE submissions ADD is_retried INTEGER NOT NULL DEFAULT 0;
ALTER TABLE submissions ADD is_late INTEGER NOT NULL DEFAULT 0;
ALTER TABLE submissions ADD note TEXT;

UPDATE submissions SET
    submitted_at = coalesce((SELECT min(at) FROM events WHERE dialogue = submissions.dialogue AND turn = submissions.turn), 0),
    status = CASE WHEN result IS NULL THEN 'pending' WHEN result LIKE '{"accepted":true%' THEN 'accepted'
        WHEN attempts >= 36 AND result = '{"accepted":false}' THEN 'failed' ELSE 'rejected' END;
UPDATE submissions SET result = NULL WHERE status = 'failed';

DROP INDEX deliveries_by_due;
CREATE INDEX submissions_by_due ON submissions (due) WHERE due IS NOT NULL;
CREATE INDEX submissions_owed ON submissions (domain) WHERE status IN ('pending', 'failed');

CREATE TABLE back_ends (
    id       INTEGER PRIMARY KEY,
    settings TEXT NOT NULL
) STRICT;

ALTER TABLE dialogues ADD is_made_up INTEGER NOT NULL DEFAULT 0;

UPDATE dialogues SET stored_at = started_at WHERE started_at < stored_at;

ALTER TABLE events ADD input TEXT;

-- SQLite cannot drop a constraint, so the table is made again.
ALTER TABLE episodes RENAME TO whole_episodes;
CREATE TABLE episodes (
    domain   TEXT NOT NULL,
    number   INTEGER NOT NULL,
    dialogue INTEGER NOT NULL,
    at       INTEGER NOT NULL,
    kept_at  INTEGER NOT NULL,
    policy   INTEGER NOT NULL,
    features TEXT NOT NULL,
    outcome  TEXT NOT NULL,
    bonus    REAL,
    turns    INTEGER NOT NULL,
    body     BLOB NOT NULL,
    part     INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (domain, number),
    UNIQUE (dialogue, part)
) STRICT;
INSERT INTO episodes SELECT *, 0 FROM whole_episodes;
DROP TABLE whole_episodes;

-- The live policy held it. Schema 1 did not say.
ALTER TABLE episodes ADD is_live INTEGER NOT NULL DEFAULT 1;
