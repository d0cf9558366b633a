-- Apart from `site`, whose row each import keeps locked.
CREATE TABLE site_settings (
    single   boolean PRIMARY KEY DEFAULT true CHECK (single),
    name     text    NOT NULL DEFAULT 'Hotboard',
    -- The path of an uploaded picture.
    logo     text,
    -- Such as #bd3116. Null for Hotboard's own.
    accent   text,
    language text    NOT NULL DEFAULT 'en',
    public   text    NOT NULL DEFAULT 'site',
    revision bigint  NOT NULL DEFAULT 0
);
INSERT INTO site_settings DEFAULT VALUES;
