-- One row per stored event that a register in `read_events` now takes back: an event that voids it.
-- A file that marks a student absent from a session also overrules the files before it. Two rows of one
-- time are of one session, unless they differ in their kind or, as register.sheet_of says, their sheet.
-- Takes: read_events, $source, $ignored.
DELETE FROM read_events
WHERE rowid IN (
    WITH marked AS (
        SELECT rowid AS id, *, nullif(regexp_extract(event_name, '^sheet:.*'), '') AS sheet
        FROM read_events
        WHERE problem IS NULL AND list_contains($ignored::VARCHAR[], label) IS NOT TRUE
    )
    SELECT earlier.id
    FROM marked AS earlier
    JOIN marked AS later USING (lms_course_id, lms_user_id, occurred_at)
    WHERE later.is_absent AND earlier.file < later.file
        AND (earlier.sheet <> later.sheet OR earlier.label <> later.label) IS NOT TRUE
);

WITH marked AS (
    SELECT *, nullif(regexp_extract(event_name, '^sheet:.*'), '') AS sheet
    FROM read_events
    WHERE problem IS NULL AND list_contains($ignored::VARCHAR[], label) IS NOT TRUE
),
absences AS (
    SELECT lms_course_id, lms_user_id, occurred_at, sheet, label, min(file) AS file, arg_min(row, file) AS row
    FROM marked
    WHERE is_absent
    GROUP BY ALL
),
by_file AS (
    SELECT absences.*, marked.file AS marked_in, sum(clicks) AS total
    FROM absences
    JOIN marked USING (lms_course_id, lms_user_id, occurred_at)
    WHERE (absences.sheet <> marked.sheet OR absences.label <> marked.label) IS NOT TRUE
    GROUP BY ALL
),
stated AS (
    SELECT * EXCLUDE (marked_in, total), max(total) AS stated_total FROM by_file GROUP BY ALL
),
stored AS (
    SELECT *, nullif(regexp_extract(event_name, '^sheet:.*'), '') AS sheet
    FROM history.events
    SEMI JOIN stated USING (lms_course_id, lms_user_id, occurred_at)
    WHERE source = $source AND list_contains($ignored::VARCHAR[], label) IS NOT TRUE
),
overruled AS (
    SELECT stated.file, stated.row, event_id, lms_course_id, lms_user_id, occurred_at
    FROM stored
    JOIN stated USING (lms_course_id, lms_user_id, occurred_at)
    ANTI JOIN (SELECT object_id AS event_id FROM stored WHERE event_name = 'voided') USING (event_id)
    WHERE stored.clicks > 0 AND (stored.sheet <> stated.sheet OR stored.label <> stated.label) IS NOT TRUE
    QUALIFY sum(stored.clicks) OVER (PARTITION BY lms_course_id, lms_user_id, occurred_at, stated.sheet, stated.label) > stated_total
)
SELECT
    min(file) AS file, arg_min(row, file) AS row, event_digest('voids ' || overruled.event_id) AS event_id,
    lms_course_id, lms_user_id, occurred_at, 'voided' AS event_name, overruled.event_id AS object_id, 0 AS clicks
FROM overruled
GROUP BY ALL
