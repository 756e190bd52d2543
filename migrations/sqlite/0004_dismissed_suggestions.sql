-- The same as ../postgres/0005_dismissed_suggestions.sql, which says what it is for.
CREATE TABLE dismissed_suggestions (
    domain TEXT NOT NULL,
    id     INTEGER NOT NULL,
    PRIMARY KEY (domain, id)
) STRICT;
