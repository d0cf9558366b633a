CREATE TABLE kinds (
    name      text COLLATE "C" PRIMARY KEY,
    -- The order of menus.
    place     integer NOT NULL,
    path      text    NOT NULL UNIQUE,
    -- Null for a label that follows from the name.
    label     text,
    plural    text,
    is_preset boolean NOT NULL DEFAULT false,
    -- A list of OwnField, as in src/catalog/kinds/schema.rs.
    fields    jsonb   NOT NULL
);

INSERT INTO kinds (name, place, path, is_preset, fields) VALUES
('article', 1, '/articles', true, '[{"name": "author", "type": "facet", "preset": true}]'),
('apartment', 2, '/apartments', true, '[
    {"name": "address", "type": "text", "preset": true},
    {"name": "households", "type": "number", "preset": true},
    {"name": "completed_on", "type": "date", "preset": true},
    {"name": "price", "type": "number", "preset": true}
]'),
('popup', 3, '/popups', true, '[
    {"name": "address", "type": "text", "preset": true},
    {"name": "opens_on", "type": "date", "preset": true},
    {"name": "closes_on", "type": "date", "preset": true}
]');

ALTER TABLE items
    -- Separated as in src/catalog/tags.rs.
    ADD tags text,
    -- The kind's own fields: each name with its value as text.
    ADD fields jsonb NOT NULL DEFAULT '{}';

UPDATE items SET fields = jsonb_strip_nulls(jsonb_build_object(
    'author', author, 'address', address, 'households', households::text, 'price', price::text,
    'completed_on', completed_on, 'opens_on', opens_on, 'closes_on', closes_on
))
WHERE num_nonnulls(author, address, households, price, completed_on, opens_on, closes_on) > 0;

ALTER TABLE items
    DROP author, DROP address, DROP households, DROP price,
    DROP completed_on, DROP opens_on, DROP closes_on;

-- A key of the rankings has another name now, so they are built again.
UPDATE shards SET generation = generation # 1;
