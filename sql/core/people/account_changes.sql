-- One row per version of an account after its first, with what the change means:
--   reassigned  another person has the account from now on;
--   renumbered  the same person has a new id;
--   corrected   the id was wrong, and the account was always this person's;
--   unclear     reassigned or corrected. It is taken as reassigned, and running courses are held.
-- Takes: claims, reassignments, declared, $corrected_on, $timezone.
WITH pairs AS (
    SELECT
        source, lms_user_id, read_after, created_at,
        coalesce(student_id, borne_id) AS new_id,
        lag(new_id) OVER account AS old_id,
        lag(student_id) OVER account IS NOT NULL AS was_known,
        is_remade(lag(created_at) OVER account, created_at) AS was_remade,
        lag(read_after) OVER account AS read_before,
        list(new_id) OVER (account ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING) AS later_ids,
        list(new_id) OVER (account ROWS BETWEEN UNBOUNDED PRECEDING AND 2 PRECEDING) AS earlier_ids,
        count(DISTINCT lms_user_id) OVER (PARTITION BY source) AS accounts,
        min(read_after) OVER (PARTITION BY source, new_id) < read_after AS was_borne
    FROM claims
    WINDOW account AS (PARTITION BY source, lms_user_id ORDER BY read_after)
    QUALIFY read_before IS NOT NULL
),
changes AS (
    SELECT
        pairs.*,
        local_date(greatest(newest_event, read_after), $timezone) AS seen_on,
        -- With no time of creation, an account's first change after a rebuild is its reuse, however late.
        EXISTS (
            FROM reassignments
            WHERE reassignments.source = pairs.source
                AND reassigned_at BETWEEN if(was_remade IS NULL, read_before + 1, read_after) AND read_after
        ) AS follows_rebuild,
        -- Many accounts may be given one placeholder, such as ALUMNI.
        count(DISTINCT old_id) FILTER (old_id <> new_id AND was_remade IS NOT TRUE) OVER (PARTITION BY new_id) > 1
            AS is_shared,
        list_contains($corrected_on::DATE[], seen_on) AS is_declared_wrong,
        count(*) FILTER (old_id <> new_id) OVER one_read >= greatest(5, accounts / 5) AS is_wholesale,
        count(*) FILTER (old_id <> new_id AND was_borne) OVER one_read >= greatest(5, accounts / 5) AS is_shuffle
    FROM pairs
    LEFT JOIN history.reads USING (source, read_after)
    WINDOW one_read AS (PARTITION BY source, read_after)
),
their_records AS (
    FROM history.records WHERE student_id IN (SELECT old_id FROM pairs UNION SELECT new_id FROM pairs)
),
-- Each student's courses, and between which extracts the registrar had them enrolled there.
spells AS (
    SELECT
        student_id, course_id, start_date, end_date,
        min(extract_date) FILTER (state = 'enrolled') AS listed_from,
        if(arg_max(state, extract_date) = 'enrolled', DATE '9999-12-31', max(extract_date)) AS listed_until
    FROM changes_in('their_records')
    JOIN courses USING (course_id)
    GROUP BY ALL
),
compared AS (
    SELECT
        old_id,
        new_id,
        -- One person does not study under two ids at once, nor go back to an id of earlier years.
        bool_or(
            old.start_date <= new.end_date AND new.start_date <= old.end_date
            AND old.listed_from < new.listed_until AND new.listed_from < old.listed_until
        ) OR max(new.end_date) < min(old.start_date) AS are_two,
        bool_or(old.course_id = new.course_id AND old.listed_until = new.listed_from) AS handed_over
    FROM (SELECT DISTINCT old_id, new_id FROM pairs)
    JOIN spells AS old ON old.student_id = old_id
    JOIN spells AS new ON new.student_id = new_id
    GROUP BY ALL
)
SELECT
    source, lms_user_id, read_after, seen_on, old_id, new_id,
    CASE
        WHEN was_remade THEN 'reassigned'
        WHEN loose(old_id) IS NOT DISTINCT FROM loose(new_id) THEN 'corrected'
        WHEN (old_id, new_id) IN (SELECT old_id, new_id FROM declared) THEN 'renumbered'
        WHEN follows_rebuild AND NOT is_declared_wrong THEN 'reassigned'
        WHEN old_id IS NULL OR new_id IS NULL OR is_declared_wrong THEN 'corrected'
        -- A change that was taken back was a slip.
        WHEN list_contains(later_ids, old_id) OR list_contains(earlier_ids, new_id) THEN 'corrected'
        WHEN handed_over AND are_two IS NOT TRUE THEN 'renumbered'
        WHEN is_shuffle OR (was_remade IS NULL AND (is_wholesale OR are_two)) THEN 'unclear'
        WHEN are_two OR is_shared OR NOT was_known THEN 'corrected'
        ELSE 'renumbered'
    END AS meaning,
    -- A course that had ended keeps its people, unless they were a slip or the user says that they were wrong.
    if(is_declared_wrong OR list_contains(earlier_ids, new_id), DATE '0001-01-01', seen_on) AS replaces_from,
    -- Format 1 kept only an account's last id, beside its first time of creation.
    was_remade AND old_id = new_id AND (source, read_before) NOT IN (SELECT source, read_after FROM history.reads)
        AS was_overwritten
FROM changes
LEFT JOIN compared USING (old_id, new_id)
ORDER BY read_after, source, lms_user_id
