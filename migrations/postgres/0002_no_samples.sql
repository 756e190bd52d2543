-- Replicas queue behind whoever waits for these locks, so the wait is short, and is tried again until it succeeds.
SET LOCAL lock_timeout = '100ms';
DO $$ BEGIN
    LOOP
        BEGIN
            LOCK TABLE dialogues, events, deliveries, episodes;
            EXIT;
        EXCEPTION WHEN lock_not_available THEN
            PERFORM pg_sleep(1);
        END;
    END LOOP;
END $$;
SET LOCAL lock_timeout = 0;

-- ANALYZE would copy samples of these columns into pg_statistic, where erasure does not reach, and no plan needs them.
-- Restating a column's type drops the samples that it has, and rewrites nothing.
ALTER TABLE events
    ALTER request TYPE TEXT, ALTER request SET STATISTICS 0,
    ALTER reply TYPE TEXT, ALTER reply SET STATISTICS 0,
    ALTER head TYPE BYTEA, ALTER head SET STATISTICS 0,
    ALTER lesson SET STATISTICS 0;
ALTER TABLE dialogues ALTER id TYPE TEXT COLLATE "C", ALTER id SET STATISTICS 0;
ALTER TABLE deliveries ALTER body TYPE TEXT, ALTER body SET STATISTICS 0;
ALTER TABLE episodes ALTER body SET STATISTICS 0;
