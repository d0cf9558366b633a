-- What an editor has sent and may come back to: a file to import, or a form that is not saved yet.
-- These rows are in no backup.
CREATE TABLE stashes (
    no         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    id         text   NOT NULL UNIQUE,
    editor     text   NOT NULL,
    -- Null for a form.
    file_name  text,
    created_at bigint NOT NULL,
    -- How many of the file's rows an import has read so far.
    progress   bigint NOT NULL DEFAULT 0
);

CREATE TABLE stashed_parts (
    stash bigint  NOT NULL REFERENCES stashes ON DELETE CASCADE,
    place integer NOT NULL,
    bytes bytea   NOT NULL,
    PRIMARY KEY (stash, place)
);
ALTER TABLE stashed_parts ALTER bytes SET STORAGE EXTERNAL;
