ALTER TABLE items
    -- Its other ids and addresses, separated as tags are.
    ADD aliases text,
    -- Only for an item that Hotboard added by itself: the key of its address, as in
    -- src/catalog/address.rs.
    ADD page text COLLATE "C",
    -- Only for an item whose id has changed. Readers' fingerprints go on using this one.
    ADD first_id text;

UPDATE items SET page = regexp_replace(id, '^(www|m|mobile|amp)\.', '')
WHERE kind = 'article' AND id IN (SELECT id FROM feed_entries);

CREATE INDEX items_by_page ON items (page) WHERE page IS NOT NULL;

-- What tells a renamed entry from a new one.
ALTER TABLE feed_entries ADD guid bytea;
CREATE INDEX feed_entries_by_guid ON feed_entries (feed, guid);

-- Two items that seem to be one page. Merged, `target` would stay.
CREATE TABLE twins (
    item   integer NOT NULL REFERENCES items,
    target integer NOT NULL REFERENCES items,
    -- Whether the page's present address is that of `item`.
    has_moved boolean NOT NULL DEFAULT false,
    -- `new`, `open` once it is left for an editor, or `dismissed`.
    state  text    NOT NULL DEFAULT 'new',
    PRIMARY KEY (item, target)
);

INSERT INTO twins (item, target, state)
SELECT found.no, min(own.no), 'open'
FROM items found JOIN items own USING (kind, url)
WHERE found.page IS NOT NULL AND own.page IS NULL AND NOT found.deleted AND NOT own.deleted
GROUP BY found.no;
