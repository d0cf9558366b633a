-- The pages that registered themselves, and when each is to be read again.
CREATE TABLE pages (
    item          integer PRIMARY KEY REFERENCES items,
    -- Each field as the page last gave it, which tells the page's changes from the editors'.
    given         jsonb   NOT NULL,
    -- When it was last there.
    seen_at       bigint  NOT NULL,
    due_at        bigint  NOT NULL,
    missing_since bigint,
    -- Whether it has been hidden for that.
    is_gone       boolean NOT NULL DEFAULT false
);
CREATE INDEX pages_by_due_time ON pages (due_at);
