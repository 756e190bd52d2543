-- The same as ../postgres/0006_endings.sql, which says what each part is for.
ALTER TABLE dialogues ADD ending TEXT NOT NULL DEFAULT 'unknown';
ALTER TABLE dialogues ADD task TEXT NOT NULL DEFAULT '';
ALTER TABLE dialogues ADD question TEXT NOT NULL DEFAULT '';
ALTER TABLE dialogues ADD tasks_done TEXT NOT NULL DEFAULT '';

CREATE TABLE ending_counts (
    domain     TEXT NOT NULL,
    hour       INTEGER NOT NULL,
    ending     TEXT NOT NULL,
    task       TEXT NOT NULL,
    question   TEXT NOT NULL,
    tasks_done TEXT NOT NULL,
    calls      INTEGER NOT NULL,
    PRIMARY KEY (domain, hour, ending, task, question, tasks_done)
) WITHOUT ROWID;

INSERT INTO ending_counts
SELECT domain, stored_at / 3600000, 'unknown', '', '', '', count(*) FROM dialogues
WHERE outcome IS NOT NULL AND is_made_up = 0 GROUP BY 1, 2;

-- A trigger here has one event, so each half is written twice.
CREATE TRIGGER count_inserted AFTER INSERT ON dialogues WHEN NEW.outcome IS NOT NULL AND NEW.is_made_up = 0 BEGIN
    INSERT INTO ending_counts
    VALUES (NEW.domain, NEW.stored_at / 3600000, NEW.ending, NEW.task, NEW.question, NEW.tasks_done, 1)
    ON CONFLICT DO UPDATE SET calls = calls + 1;
END;
CREATE TRIGGER count_updated AFTER UPDATE ON dialogues WHEN NEW.outcome IS NOT NULL AND NEW.is_made_up = 0 BEGIN
    INSERT INTO ending_counts
    VALUES (NEW.domain, NEW.stored_at / 3600000, NEW.ending, NEW.task, NEW.question, NEW.tasks_done, 1)
    ON CONFLICT DO UPDATE SET calls = calls + 1;
END;
CREATE TRIGGER uncount_updated AFTER UPDATE ON dialogues WHEN OLD.outcome IS NOT NULL AND OLD.is_made_up = 0 BEGIN
    UPDATE ending_counts SET calls = calls - 1 WHERE (domain, hour, ending, task, question, tasks_done)
        = (OLD.domain, OLD.stored_at / 3600000, OLD.ending, OLD.task, OLD.question, OLD.tasks_done);
END;
CREATE TRIGGER uncount_deleted AFTER DELETE ON dialogues WHEN OLD.outcome IS NOT NULL AND OLD.is_made_up = 0 BEGIN
    UPDATE ending_counts SET calls = calls - 1 WHERE (domain, hour, ending, task, question, tasks_done)
        = (OLD.domain, OLD.stored_at / 3600000, OLD.ending, OLD.task, OLD.question, OLD.tasks_done);
END;
