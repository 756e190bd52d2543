-- Replicas queue behind whoever waits for this lock, so the wait is short, and is tried again until it succeeds.
SET LOCAL lock_timeout = '100ms';
DO $$ BEGIN
    LOOP
        BEGIN
            LOCK TABLE dialogues;
            EXIT;
        EXCEPTION WHEN lock_not_available THEN
            PERFORM pg_sleep(1);
        END;
    END LOOP;
END $$;
SET LOCAL lock_timeout = 0;

-- These are written with the outcome, and mean nothing before it.
ALTER TABLE dialogues
    ADD ending     TEXT NOT NULL DEFAULT 'unknown',
    -- The bot's task that it ended in.
    ADD task       TEXT NOT NULL DEFAULT '',
    -- The question at which the caller left.
    ADD question   TEXT NOT NULL DEFAULT '',
    -- The tasks that were done before that, a line each.
    ADD tasks_done TEXT NOT NULL DEFAULT '';

-- How many of the stored dialogues of each hour ended in each way. Triggers keep it true, whoever writes or erases them.
CREATE TABLE ending_counts (
    domain     TEXT COLLATE "C" NOT NULL,
    hour       BIGINT NOT NULL,
    ending     TEXT NOT NULL,
    task       TEXT NOT NULL,
    question   TEXT NOT NULL,
    tasks_done TEXT NOT NULL,
    -- Each backend adds to rows of its own, so that no commit waits for another. Only their sum has a meaning.
    backend    BIGINT NOT NULL,
    calls      BIGINT NOT NULL,
    PRIMARY KEY (domain, hour, ending, task, question, tasks_done, backend)
) WITH (fillfactor = 70);

INSERT INTO ending_counts
SELECT domain, stored_at / 3600000, 'unknown', '', '', '', 0, count(*) FROM dialogues
WHERE outcome IS NOT NULL AND is_made_up = 0 GROUP BY 1, 2;

-- Its argument is 1 to count the new row, or -1 to take back the old one.
CREATE FUNCTION count_ending() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    change BIGINT := TG_ARGV[0];
    it RECORD;
BEGIN
    IF change > 0 THEN it := NEW; ELSE it := OLD; END IF;
    INSERT INTO ending_counts
    VALUES (it.domain, it.stored_at / 3600000, it.ending, it.task, it.question, it.tasks_done, pg_backend_pid(), change)
    ON CONFLICT ON CONSTRAINT ending_counts_pkey DO UPDATE SET calls = ending_counts.calls + change;
    RETURN NULL;
END $$;
CREATE TRIGGER count_ending AFTER INSERT OR UPDATE ON dialogues
    FOR EACH ROW WHEN (NEW.outcome IS NOT NULL AND NEW.is_made_up = 0) EXECUTE FUNCTION count_ending(1);
CREATE TRIGGER uncount_ending AFTER UPDATE OR DELETE ON dialogues
    FOR EACH ROW WHEN (OLD.outcome IS NOT NULL AND OLD.is_made_up = 0) EXECUTE FUNCTION count_ending('-1');
