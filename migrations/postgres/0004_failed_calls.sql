-- Calls that gave all of a record's details but one. `mark` is a hash of the details that fitted. A row outlives the
-- erasure of its dialogue, or erasing would lift a lock.
CREATE TABLE failed_calls (
    mark       BIGINT NOT NULL,
    dialogue   BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    PRIMARY KEY (mark, dialogue)
);
CREATE INDEX failed_calls_by_expiry ON failed_calls (expires_at);
