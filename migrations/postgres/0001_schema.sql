-- Times are milliseconds since 1970, by this clock.
CREATE VIEW clock AS SELECT (extract(epoch FROM statement_timestamp()) * 1000)::BIGINT AS now;

-- `key` is never reused, so a reused client id inherits nothing.
CREATE TABLE dialogues (
    key        BIGINT PRIMARY KEY,
    id         TEXT COLLATE "C" NOT NULL UNIQUE,
    domain     TEXT COLLATE "C" NOT NULL,
    policy     BIGINT NOT NULL,
    started_at BIGINT NOT NULL,
    stored_at  BIGINT NOT NULL,
    outcome    TEXT
) WITH (fillfactor = 80);
CREATE INDEX dialogues_by_age ON dialogues (domain, stored_at);

-- Append-only. The primary key is the concurrency control.
CREATE TABLE events (
    dialogue BIGINT NOT NULL,
    sequence BIGINT NOT NULL,
    kind     BIGINT NOT NULL,
    turn     BIGINT NOT NULL,
    at       BIGINT NOT NULL,
    request  TEXT,
    reply    TEXT,
    head     BYTEA,
    lesson   BYTEA,
    PRIMARY KEY (dialogue, sequence)
) WITH (toast_tuple_target = 8160);
-- Turns whose words were not understood.
CREATE INDEX events_missed ON events (at) WHERE kind = 2;

-- Dialogues that are not yet learnt from: when to look at each again, or 0 once it is finished.
CREATE TABLE agenda (
    dialogue BIGINT PRIMARY KEY,
    domain   TEXT COLLATE "C" NOT NULL,
    sequence BIGINT NOT NULL,
    due      BIGINT NOT NULL
) WITH (autovacuum_vacuum_scale_factor = 0.02);
CREATE INDEX agenda_by_due ON agenda (domain, due);

-- Numbered without gaps. They hold no caller's values, so they outlive erasure.
CREATE TABLE episodes (
    domain   TEXT COLLATE "C" NOT NULL,
    number   BIGINT NOT NULL,
    dialogue BIGINT NOT NULL UNIQUE,
    at       BIGINT NOT NULL,
    kept_at  BIGINT NOT NULL,
    policy   BIGINT NOT NULL,
    features TEXT NOT NULL,
    outcome  TEXT NOT NULL,
    bonus    DOUBLE PRECISION,
    turns    BIGINT NOT NULL,
    body     BYTEA NOT NULL,
    PRIMARY KEY (domain, number)
) WITH (toast_tuple_target = 8160);
-- Features are dense numbers: compressing them costs more than it saves.
ALTER TABLE episodes ALTER body SET STORAGE EXTERNAL;

CREATE TABLE domains (
    name        TEXT COLLATE "C" PRIMARY KEY,
    revision    BIGINT NOT NULL DEFAULT 0,
    ledger      TEXT NOT NULL DEFAULT '{}',
    holder      TEXT NOT NULL DEFAULT '',
    fence       BIGINT NOT NULL DEFAULT 0,
    lease_until BIGINT NOT NULL DEFAULT 0
);

CREATE TABLE policies (
    domain      TEXT COLLATE "C" NOT NULL,
    version     BIGINT NOT NULL,
    origin      TEXT NOT NULL,
    learner     TEXT NOT NULL,
    features    TEXT NOT NULL,
    created_at  BIGINT NOT NULL,
    seen        BIGINT NOT NULL,
    dialogues   BIGINT NOT NULL,
    transitions BIGINT NOT NULL,
    note        TEXT NOT NULL,
    estimate    TEXT,
    body        BYTEA NOT NULL,
    PRIMARY KEY (domain, version)
);
ALTER TABLE policies ALTER body SET STORAGE EXTERNAL;

-- Forms on their way to a webhook. `due` is null once there is a result.
CREATE TABLE deliveries (
    dialogue BIGINT NOT NULL,
    turn     BIGINT NOT NULL,
    domain   TEXT COLLATE "C" NOT NULL,
    body     TEXT NOT NULL,
    attempts BIGINT NOT NULL DEFAULT 0,
    due      BIGINT,
    result   TEXT,
    PRIMARY KEY (dialogue, turn)
);
CREATE INDEX deliveries_by_due ON deliveries (domain, due) WHERE due IS NOT NULL;

-- Sentences taught while running.
CREATE TABLE examples (
    domain    TEXT COLLATE "C" NOT NULL,
    id        BIGINT NOT NULL,
    sentence  TEXT NOT NULL,
    act       TEXT NOT NULL,
    successes BIGINT NOT NULL DEFAULT 0,
    failures  BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (domain, id)
);

CREATE TABLE audit (
    domain TEXT COLLATE "C" NOT NULL,
    at     BIGINT NOT NULL,
    actor  TEXT NOT NULL,
    action TEXT NOT NULL
);
CREATE INDEX audit_by_age ON audit (domain, at);
