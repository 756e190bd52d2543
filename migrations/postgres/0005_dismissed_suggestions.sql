-- Suggestions that an admin has turned down. `id` is a hash of a sentence and its meaning. A row outlives the dialogues
-- that showed it, or the next caller would bring the suggestion back.
CREATE TABLE dismissed_suggestions (
    domain TEXT COLLATE "C" NOT NULL,
    id     BIGINT NOT NULL,
    PRIMARY KEY (domain, id)
);
