-- Advances each of the site's sequences past the restored rows. No sequence goes back, so a number
-- on a page that is still open cannot come to identify another row.
DO $$
DECLARE
    identity_column record;
BEGIN
    FOR identity_column IN
        SELECT relname, attname, pg_get_serial_sequence(quote_ident(relname), attname) AS name
        FROM pg_class JOIN pg_attribute ON attrelid = pg_class.oid
        WHERE relnamespace = pg_my_temp_schema() AND attidentity <> ''
    LOOP
        EXECUTE format(
            'SELECT setval($1, greatest(nextval($1), max(%I))) FROM %I', identity_column.attname, identity_column.relname
        ) USING identity_column.name;
    END LOOP;
END $$
