-- Feedback was stored with its user and time wherever Moodle's flag for anonymous rows was lacking.
CREATE TEMP TABLE logs AS
SELECT
    key[8:] AS source,
    source IN (SELECT source FROM history.downloads) AS is_download,
    coalesce(value ->> '$.state.timezone[0]', (SELECT value ->> 'timezone' FROM state WHERE key = 'read_with'), 'UTC') AS zone,
    (value ->> '$.state."columns.student_id"') = 'true' AS has_pseudonyms,
    json_transform(value -> '$.state.moodle_courses', '"MAP(VARCHAR, VARCHAR[])"') AS course_ids,
    -- A database always has the flag, and so has an export in which it was ever found.
    json_exists(value, '$.state.log_files')
        AND source NOT IN (SELECT source FROM published.data_quality WHERE check_name = 'rows.events.excluded.anonymous_answer')
        AS may_lack_flag
FROM state
WHERE starts_with(key, 'source:');

-- A download's answer was stored as a click on nothing, as were a few other pages. But a row's id is a
-- digest of the ids in its description, which can be tried: an answer had only its activity's.
CREATE TEMP MACRO had_ids(event_id, likeness, ids) AS
    list_contains([('0x' || left(md5(concat(likeness, ids, '|', place)), 15))::BIGINT FOR place IN range(1, 6)], abs(event_id));

CREATE TEMP TABLE answers AS
WITH nameless AS (
    SELECT
        *,
        concat(lms_course_id, '|', lms_user_id, '|', epoch(timezone(zone, to_timestamp(occurred_at)))::BIGINT, '|false') AS likeness
    FROM history.events
    JOIN logs USING (source)
    WHERE is_download AND event_name = 'other' AND kind = 'other' AND object_id IS NULL AND lms_user_id IS NOT NULL
),
-- The ids of a file of pseudonyms tell nothing. If most of its rows are nameless, nor does an answer.
featureless AS (
    SELECT source
    FROM history.events
    SEMI JOIN (FROM logs WHERE has_pseudonyms) USING (source)
    GROUP BY source
    HAVING 2 * count_if(event_name = 'other' AND kind = 'other' AND object_id IS NULL) > count(*)
)
SELECT source, event_id, occurred_at, lms_course_id, lms_user_id, likeness
FROM nameless
ANTI JOIN featureless USING (source)
WHERE has_pseudonyms OR NOT (
    had_ids(event_id, likeness, '') OR had_ids(event_id, likeness, concat('id ', chr(39), course_ids[lms_course_id][1], chr(39)))
);

CREATE TEMP TABLE surveys AS
SELECT source, lms_course_id, object_id
FROM answers
JOIN history.events AS visit USING (source, lms_course_id, lms_user_id)
WHERE event_name = 'course_module_viewed' AND answers.occurred_at - visit.occurred_at BETWEEN 0 AND 86400
    AND had_ids(answers.event_id, likeness, concat('id ', chr(39), object_id, chr(39)))
UNION
SELECT source, lms_course_id, object_id
FROM history.events
SEMI JOIN (FROM logs WHERE may_lack_flag) USING (source)
WHERE event_name = 'response_submitted';

-- The next run makes all that derives from the events again.
CREATE TABLE history.events_kept AS
SELECT event.* REPLACE (if(event_name = 'course_module_completion_updated', NULL, event.object_id) AS object_id)
FROM history.events AS event
LEFT JOIN answers AS answer USING (source, event_id, occurred_at)
LEFT JOIN surveys AS survey
    ON survey.source = event.source AND survey.lms_course_id = event.lms_course_id AND survey.object_id = event.object_id
WHERE answer.source IS NULL AND (survey.source IS NULL OR staff_only)
    AND (event_name = 'response_submitted' AND event.source IN (SELECT source FROM logs WHERE may_lack_flag)) IS NOT TRUE
ORDER BY event.rowid;
DROP TABLE history.events;
ALTER TABLE history.events_kept RENAME TO events;

DROP TABLE logs;
DROP TABLE answers;
DROP TABLE surveys;
DROP MACRO had_ids;
