-- site.time_zone holds until the first of these. Each starts at a midnight of the zone before it,
-- or at 0 if no visit had been counted.
CREATE TABLE zone_changes (
    starts_at bigint PRIMARY KEY,
    time_zone text   NOT NULL
);
