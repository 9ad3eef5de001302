-- How a cell is read. It may be typed (a database, Parquet) or text (CSV).
-- A number that is typed skips the rules for text, which cost several times as much as its read.

-- MySQL's tools write a missing value as NULL or \N, R as NA, and pandas as nan.
CREATE OR REPLACE TEMP MACRO cell_text(cell) AS
    CASE WHEN cell::VARCHAR NOT IN ('', 'NULL', 'null', '\N', 'NA', 'nan') THEN cell::VARCHAR END;

-- pandas writes 12 as 12.0 in a column that has a missing value.
CREATE OR REPLACE TEMP MACRO cell_id(cell) AS
    CASE
        WHEN typeof(cell) IN ('INTEGER', 'BIGINT') THEN cell::VARCHAR
        WHEN ends_with(cell::VARCHAR, '.0') THEN left(cell::VARCHAR, -2)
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

-- Moodle stores Unix seconds. An extract may have them as ISO dates, in `zone` unless they say.
CREATE OR REPLACE TEMP MACRO cell_seconds(cell, zone) AS coalesce(
    cell_integer(cell),
    epoch(CASE
        WHEN NOT regexp_matches(cell::VARCHAR, '^\d{4}\D') THEN NULL
        WHEN regexp_matches(cell::VARCHAR, ':.*(Z|UTC|[+-][\d:]+)$')
            THEN TRY_CAST(cell::VARCHAR AS TIMESTAMPTZ)
        ELSE timezone(zone, TRY_CAST(cell::VARCHAR AS TIMESTAMP))
    END)::BIGINT
);

CREATE OR REPLACE TEMP MACRO is_local(cell) AS cell_seconds(cell, 'UTC') <> cell_seconds(cell, 'Asia/Tokyo');

CREATE OR REPLACE TEMP MACRO cell_unreadable(cell, value) AS
    CASE WHEN value IS NULL THEN cell_text(cell) IS NOT NULL ELSE false END;

CREATE OR REPLACE TEMP MACRO not_a_number(cell) AS cell IS NOT NULL AND TRY_CAST(cell AS DOUBLE) IS NULL;

-- An event's id made from text. It is above any serial number, and the same in every version.
CREATE OR REPLACE TEMP MACRO event_digest(text) AS ((md5_number_lower(text) >> 2) + (1::UBIGINT << 62))::BIGINT;
