-- Defers the checks of the temporary tables' foreign keys, so that tables may load in any order.
DO $$
DECLARE
    key record;
BEGIN
    FOR key IN
        SELECT conrelid::regclass AS owner, conname FROM pg_constraint
        WHERE contype = 'f' AND connamespace = pg_my_temp_schema()
    LOOP
        EXECUTE format('ALTER TABLE %s ALTER CONSTRAINT %I INITIALLY DEFERRED', key.owner, key.conname);
    END LOOP;
END $$
