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

-- Every submitted form, with or without a webhook. `due` is null unless it is on its way to one.
ALTER TABLE deliveries RENAME TO submissions;
ALTER TABLE submissions
    ADD status       TEXT NOT NULL DEFAULT 'pending',
    ADD submitted_at BIGINT NOT NULL DEFAULT 0,
    -- Which of a bot's tasks it is for.
    ADD task         TEXT,
    -- Where it goes. Null is wherever its domain now sends forms.
    ADD back_end     BIGINT,
    -- An operator has asked for it to be sent again.
    ADD is_retried   BIGINT NOT NULL DEFAULT 0,
    -- The caller was passed to a person before there was an answer.
    ADD is_late      BIGINT NOT NULL DEFAULT 0,
    -- Why the last attempt failed, or an answer that was neither yes nor no.
    ADD note         TEXT;
ALTER TABLE submissions ALTER result SET STATISTICS 0, ALTER note SET STATISTICS 0;

-- Schema 2 gave up after 36 attempts, and stored that as a refusal.
UPDATE submissions SET
    submitted_at = coalesce((SELECT min(at) FROM events WHERE dialogue = submissions.dialogue AND turn = submissions.turn), 0),
    status = CASE WHEN result IS NULL THEN 'pending' WHEN result LIKE '{"accepted":true%' THEN 'accepted'
        WHEN attempts >= 36 AND result = '{"accepted":false}' THEN 'failed' ELSE 'rejected' END;
UPDATE submissions SET result = NULL WHERE status = 'failed';

DROP INDEX deliveries_by_due;
CREATE INDEX submissions_by_due ON submissions (due) WHERE due IS NOT NULL;
CREATE INDEX submissions_owed ON submissions (domain) WHERE status IN ('pending', 'failed');

-- Every back end that a domain has had, so that a dialogue can keep the one that it began with.
CREATE TABLE back_ends (
    id       BIGINT PRIMARY KEY,
    settings TEXT NOT NULL
);

-- No caller made it.
ALTER TABLE dialogues ADD is_made_up BIGINT NOT NULL DEFAULT 0;

-- Retention counts from `stored_at`, and an import must not give a call a second life.
UPDATE dialogues SET stored_at = started_at WHERE started_at < stored_at;

-- What a turn was run on, where that is not its request.
ALTER TABLE events ADD input TEXT;
ALTER TABLE events ALTER input SET STATISTICS 0;

-- A call to a bot leaves an episode for each task, under the task's name. `part` numbers them within the call.
ALTER TABLE episodes
    ADD part BIGINT NOT NULL DEFAULT 0,
    DROP CONSTRAINT episodes_dialogue_key,
    ADD UNIQUE (dialogue, part);

-- The live policy held it. Schema 2 did not say.
ALTER TABLE episodes ADD is_live BIGINT NOT NULL DEFAULT 1;
