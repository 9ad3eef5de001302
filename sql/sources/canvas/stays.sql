-- One row per time that an enrolment was in force in one course, with the `stamp` that ended it.
-- An invitation counts once it is accepted. Cross-listing moves an enrolment to another course.
-- An enrolment with dates of its own is concluded at its end. If that is early for most of a
-- section, it is their timetable, and ends nothing.
-- Takes: canvas_enrollments, canvas_calendars, canvas_sections, $read_at.
WITH versions AS (
    SELECT
        *,
        workflow_state = 'active' AS is_live,
        if(workflow_state = 'completed', coalesce(completed_at, updated_at), updated_at) AS changed_at,
        CASE
            WHEN is_live AND NOT lag(is_live) OVER enrolment THEN updated_at
            WHEN is_live AND course_id <> lag(course_id) OVER enrolment
                THEN if(updated_at > lag(updated_at) OVER enrolment, updated_at, coalesce(ts, updated_at))
        END AS entered_at,
        if(start_at IS NULL, NULL, end_at) AS own_end,
        min(updated_at) OVER (PARTITION BY id, own_end) AS end_shown_at
    FROM canvas_enrollments
    WHERE type = 'StudentEnrollment'
    WINDOW enrolment AS (PARTITION BY id ORDER BY age DESC)
),
stays AS (
    SELECT
        id, turn, arg_min(file, age) AS file, arg_min(row, age) AS row, arg_min(user_id, age) AS user_id,
        arg_max(course_id, age) AS course_id, arg_min(course_section_id, age) AS course_section_id,
        arg_max_null(coalesce(entered_at, created_at, start_at, updated_at), age) AS began_at,
        arg_max(changed_at, age) FILTER (NOT is_live) AS stopped_at,
        arg_max(workflow_state, age) FILTER (NOT is_live) AS stopped_as,
        arg_min_null(own_end, age) FILTER (is_live) AS own_end,
        arg_min_null(end_shown_at, age) FILTER (is_live) AS end_shown_at,
        max(last_activity_at) AS last_activity_at
    FROM (SELECT *, count(entered_at) OVER (PARTITION BY id ORDER BY age DESC) AS turn FROM versions)
    GROUP BY id, turn
    HAVING arg_max_null(workflow_state, age) IN ('active', 'completed', 'deleted', 'inactive')
),
lapsed AS (
    SELECT
        stays.*,
        (own_end < coalesce(section_end, ends_at) - 7 * 86400) IS TRUE AS is_short,
        CASE WHEN is_short AND own_end <= $read_at AND 2 * count_if(is_short) OVER section <= count(*) OVER section
            THEN greatest(own_end, end_shown_at)
        END AS lapsed_at
    FROM stays
    LEFT JOIN canvas_calendars AS calendars ON calendars.id = stays.course_id
    LEFT JOIN canvas_sections AS sections ON sections.id = course_section_id
    WINDOW section AS (PARTITION BY stays.course_id, course_section_id)
)
SELECT
    id, file, row, user_id, course_id, course_section_id, began_at, last_activity_at,
    least(stopped_at, lapsed_at) AS stamp,
    if(stamp = lapsed_at, 'completed', stopped_as) AS ending,
    if(stamp IS NULL, lead(began_at) OVER (PARTITION BY id ORDER BY turn), NULL) AS moved_at
FROM lapsed
