-- The same tables as in ../postgres, which says what each is for.
CREATE VIEW clock AS SELECT CAST(unixepoch('subsec') * 1000 AS INTEGER) AS now;

CREATE TABLE dialogues (
    key        INTEGER PRIMARY KEY,
    id         TEXT NOT NULL UNIQUE,
    domain     TEXT NOT NULL,
    policy     INTEGER NOT NULL,
    started_at INTEGER NOT NULL,
    stored_at  INTEGER NOT NULL,
    outcome    TEXT
) STRICT;
CREATE INDEX dialogues_by_age ON dialogues (domain, stored_at);

CREATE TABLE events (
    dialogue INTEGER NOT NULL,
    sequence INTEGER NOT NULL,
    kind     INTEGER NOT NULL,
    turn     INTEGER NOT NULL,
    at       INTEGER NOT NULL,
    request  TEXT,
    reply    TEXT,
    head     BLOB,
    lesson   BLOB,
    PRIMARY KEY (dialogue, sequence)
) STRICT;
CREATE INDEX events_missed ON events (at) WHERE kind = 2;

CREATE TABLE agenda (
    dialogue INTEGER PRIMARY KEY,
    domain   TEXT NOT NULL,
    sequence INTEGER NOT NULL,
    due      INTEGER NOT NULL
) STRICT;
CREATE INDEX agenda_by_due ON agenda (domain, due);

CREATE TABLE episodes (
    domain   TEXT NOT NULL,
    number   INTEGER NOT NULL,
    dialogue INTEGER NOT NULL UNIQUE,
    at       INTEGER NOT NULL,
    kept_at  INTEGER NOT NULL,
    policy   INTEGER NOT NULL,
    features TEXT NOT NULL,
    outcome  TEXT NOT NULL,
    bonus    REAL,
    turns    INTEGER NOT NULL,
    body     BLOB NOT NULL,
    PRIMARY KEY (domain, number)
) STRICT;

CREATE TABLE domains (
    name        TEXT PRIMARY KEY,
    revision    INTEGER NOT NULL DEFAULT 0,
    ledger      TEXT NOT NULL DEFAULT '{}',
    holder      TEXT NOT NULL DEFAULT '',
    fence       INTEGER NOT NULL DEFAULT 0,
    lease_until INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE TABLE policies (
    domain      TEXT NOT NULL,
    version     INTEGER NOT NULL,
    origin      TEXT NOT NULL,
    learner     TEXT NOT NULL,
    features    TEXT NOT NULL,
    created_at  INTEGER NOT NULL,
    seen        INTEGER NOT NULL,
    dialogues   INTEGER NOT NULL,
    transitions INTEGER NOT NULL,
    note        TEXT NOT NULL,
    estimate    TEXT,
    body        BLOB NOT NULL,
    PRIMARY KEY (domain, version)
) STRICT;

CREATE TABLE deliveries (
    dialogue INTEGER NOT NULL,
    turn     INTEGER NOT NULL,
    domain   TEXT NOT NULL,
    body     TEXT NOT NULL,
    attempts INTEGER NOT NULL DEFAULT 0,
    due      INTEGER,
    result   TEXT,
    PRIMARY KEY (dialogue, turn)
) STRICT;
CREATE INDEX deliveries_by_due ON deliveries (domain, due) WHERE due IS NOT NULL;

CREATE TABLE examples (
    domain    TEXT NOT NULL,
    id        INTEGER NOT NULL,
    sentence  TEXT NOT NULL,
    act       TEXT NOT NULL,
    successes INTEGER NOT NULL DEFAULT 0,
    failures  INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (domain, id)
) STRICT;

CREATE TABLE audit (
    domain TEXT NOT NULL,
    at     INTEGER NOT NULL,
    actor  TEXT NOT NULL,
    action TEXT NOT NULL
) STRICT;
CREATE INDEX audit_by_age ON audit (domain, at);
