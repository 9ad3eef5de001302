-- How a cell is read. It may be typed (a database, Parquet) or text (CSV).
-- A number that is typed skips the rules for text, which cost several times as much as its read.

-- MySQL's tools write a missing value as NULL or \N, R as NA, and pandas as nan.
CREATE OR REPLACE TEMP MACRO cell_text(cell) AS
    CASE WHEN cell::VARCHAR NOT IN ('', 'NULL', 'null', '\N', 'NA', 'nan') THEN cell::VARCHAR END;

-- pandas writes 12 as 12.0 in a column that has a missing value, and R writes 100000 as 1e+05.
-- A longer number in that form may have been rounded.
CREATE OR REPLACE TEMP MACRO cell_id(cell) AS
    CASE
        WHEN typeof(cell) IN ('INTEGER', 'BIGINT') THEN cell::VARCHAR
        WHEN ends_with(cell::VARCHAR, '.0') THEN left(cell::VARCHAR, -2)
        WHEN contains(cell::VARCHAR, '+') THEN if(
            regexp_full_match(cell::VARCHAR, '[\d.]+[eE]\+0\d'), TRY_CAST(cell AS BIGINT)::VARCHAR, cell::VARCHAR
        )
        ELSE cell_text(cell)
    END;

CREATE OR REPLACE TEMP MACRO cell_integer(cell) AS TRY_CAST(cell AS BIGINT);

CREATE OR REPLACE TEMP MACRO cell_flag(cell) AS TRY_CAST(cell::VARCHAR AS BOOLEAN);

-- A comma is a decimal mark, unless three digits follow, which leaves it in doubt.
CREATE OR REPLACE TEMP MACRO cell_number(cell) AS
    CASE
        WHEN typeof(cell) = 'DOUBLE' OR starts_with(typeof(cell), 'DECIMAL')
            THEN nullif(TRY_CAST(cell AS DOUBLE), 'nan'::DOUBLE)
        ELSE TRY_CAST(regexp_replace(cell_text(cell), ',(\d\d?|\d{4,})$', '.\1') AS DOUBLE)
    END;

-- Whether an ISO time ends in an offset, UTC, or a name such as Europe/Paris.
CREATE OR REPLACE TEMP MACRO states_zone(cell) AS
    regexp_matches(cell::VARCHAR, '(?i):.*([\d ](Z|UTC|GMT)|[+-][\d:]+| \w+/[\w/-]+)$');

CREATE OR REPLACE TEMP MACRO is_local(cell) AS regexp_matches(cell::VARCHAR, '^\d{4}\D') AND NOT states_zone(cell);

-- Moodle stores Unix seconds. An extract may have them as ISO dates, in `zone` unless they say.
-- DuckDB would drop any word after a local time, so only the zone's `abbreviations` may be there.
CREATE OR REPLACE TEMP MACRO cell_seconds(cell, zone, abbreviations := []::VARCHAR[]) AS coalesce(
    cell_integer(cell),
    epoch(CASE
        WHEN NOT regexp_matches(cell::VARCHAR, '^\d{4}\D') THEN NULL
        WHEN states_zone(cell) THEN TRY_CAST(replace(replace(cell::VARCHAR, ' +', '+'), ' -', '-') AS TIMESTAMPTZ)
        WHEN right(cell::VARCHAR, 1) BETWEEN '0' AND '9'
            OR list_contains(abbreviations, upper(split_part(cell::VARCHAR, ' ', -1)))
            THEN timezone(zone, TRY_CAST(cell::VARCHAR AS TIMESTAMP))
    END)::BIGINT
);

CREATE OR REPLACE TEMP MACRO cell_unreadable(cell, value) AS
    CASE WHEN value IS NULL THEN cell_text(cell) IS NOT NULL ELSE false END;

CREATE OR REPLACE TEMP MACRO not_a_number(cell) AS cell IS NOT NULL AND TRY_CAST(cell AS DOUBLE) IS NULL;

-- An event's id made from text. It is above any serial number, and the same in every version.
CREATE OR REPLACE TEMP MACRO event_digest(text) AS ((md5_number_lower(text) >> 2) + (1::UBIGINT << 62))::BIGINT;
