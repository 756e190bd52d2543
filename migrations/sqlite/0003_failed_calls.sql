-- The same as ../postgres/0004_failed_calls.sql, which says what it is for.
CREATE TABLE failed_calls (
    mark       INTEGER NOT NULL,
    dialogue   INTEGER NOT NULL,
    expires_at INTEGER NOT NULL,
    PRIMARY KEY (mark, dialogue)
) STRICT;
CREATE INDEX failed_calls_by_expiry ON failed_calls (expires_at);
