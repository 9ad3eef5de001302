-- One row per row of `log`, a part of logstore_standard_log. `part` has one row of facts about each
-- of its files, and `event_lists` one row with the lists of tasks/settings/moodle_events.py.
-- Each of its `event_names` is read once, and not for each row: \mod_quiz\event\attempt_viewed. A
-- tool that escapes backslashes leaves the parts alone.
-- Takes: log, event_names, event_lists, part, $timezone, $abbreviations.
WITH names AS (
    SELECT
        full_name,
        parse_filename(full_name, 'backslash') AS short_name,
        [short_name, split_part(ltrim(full_name, '\'), '\', 1) || '/' || short_name] AS spellings
    FROM event_names
),
meanings AS (
    SELECT
        full_name,
        CASE WHEN regexp_full_match(short_name, '[a-z0-9_]+') THEN short_name END AS event_name,
        CASE
            WHEN list_contains(course_page, short_name) THEN 'home'
            WHEN contains(full_name, 'mod_quiz\') THEN 'quiz'
            WHEN contains(full_name, 'mod_assign\') OR contains(full_name, 'assignsubmission_')
                OR contains(full_name, 'mod_workshop\') THEN 'assignment'
            WHEN contains(full_name, 'mod_forum\') OR contains(full_name, 'mod_chat\')
                OR contains(full_name, 'mod_wiki\') OR contains(full_name, 'mod_glossary\')
                OR contains(full_name, 'mod_data\') THEN 'forum'
            WHEN contains(full_name, 'mod_') OR contains(full_name, 'booktool_') THEN 'content'
            ELSE 'other'
        END AS kind,
        short_name IN (
            'user_enrolment_created', 'user_enrolment_deleted', 'extension_granted', 'group_member_added', 'group_member_removed'
        ) AS has_subject,
        short_name IN ('role_assigned', 'role_unassigned') AS is_about_role,
        short_name = 'assessable_submitted' OR contains(short_name, '_override_') AS dates_a_row,
        contains(full_name, 'mod_feedback\') OR contains(full_name, 'mod_questionnaire\') AS is_of_survey,
        list_has_any(spellings, staff) AS is_staff,
        list_has_any(spellings, staff_if_to_another) AS is_staff_if_to_another
    FROM names, event_lists
),
-- DuckDB works an alias out again at each use within its own SELECT, so these are three steps.
parsed AS (
    SELECT
        * RENAME (problem AS ragged),
        cell_integer(id) AS event_id,
        cell_seconds(timecreated, $timezone, $abbreviations) AS occurred_at,
        cell_id(userid) AS actor,
        coalesce(cell_id(courseid), if(has_courses, NULL, default_course)) AS course,
        cell_integer(realuserid) AS real_user,
        coalesce(cell_integer(anonymous), TRY_CAST(anonymous AS BOOLEAN)::BIGINT) AS is_anonymous,
        cell_integer(dailyfrequency) AS total,
        -- A cast would round 1.300, whose point may mark thousands.
        if(hashed_users, NOT regexp_matches(actor, '[\s@]'), cell_integer(userid) IS NOT NULL AND NOT contains(actor, '.'))
            AS is_user
    FROM log
    JOIN part USING (file)
    JOIN meanings ON full_name IS NOT DISTINCT FROM eventname::VARCHAR
),
judged AS (
    SELECT
        *,
        CASE
            WHEN ragged IS NOT NULL THEN ragged::VARCHAR
            WHEN event_id IS NULL THEN 'the id is not a whole number'
            WHEN occurred_at IS NULL THEN 'timecreated is neither Unix seconds nor an ISO date in a known time zone'
            WHEN is_user IS NOT TRUE THEN 'userid is not an id'
            WHEN numbered_courses AND cell_unreadable(courseid, cell_integer(courseid))
                THEN 'courseid is not a whole number'
            WHEN cell_unreadable(realuserid, real_user) THEN 'realuserid is not a whole number'
            WHEN cell_unreadable(anonymous, is_anonymous) THEN 'anonymous is neither 0 nor 1'
            WHEN cell_unreadable(dailyfrequency, total) OR total NOT BETWEEN 0 AND 1000000
                THEN 'the daily frequency is not a count'
        END AS problem,
        -- Level 70 is an activity, and 50 a course.
        CASE
            WHEN has_subject OR is_about_role AND coalesce(cell_integer(contextlevel), 50) = 50
                THEN cell_id(relateduserid)
        END AS subject_id
    FROM parsed
)
SELECT
    file,
    CASE WHEN has_ids THEN coalesce(event_id, row) ELSE row END AS row,
    problem,
    event_id,
    CASE WHEN problem IS NULL AND course NOT IN ('0', '1') THEN course END AS lms_course_id,
    CASE WHEN actor NOT IN ('0', '-1') AND is_user THEN actor END AS lms_user_id,
    occurred_at,
    event_name,
    kind,
    subject_id,
    -- For an event that dates a row of another table, the object is that row.
    CASE
        WHEN subject_id IS NOT NULL OR dates_a_row THEN cell_integer(objectid)
        -- A completion would show who has answered a survey.
        WHEN event_name = 'course_module_completion_updated' THEN NULL
        WHEN cell_integer(contextlevel) = 70 THEN cell_integer(contextinstanceid)
    END AS object_id,
    CASE WHEN problem IS NULL THEN coalesce(total, 1) END AS clicks,
    CASE
        WHEN origin::VARCHAR = 'web' THEN 'web'
        WHEN lower(origin::VARCHAR) IN ('web', 'ws', 'cli', 'restore') THEN lower(origin::VARCHAR)
        WHEN cell_text(origin) IS NULL THEN 'web'
        ELSE 'other'
    END AS origin,
    coalesce(real_user != 0, false) AS impersonated,
    -- Blind marking flags a student's views and hand-ins too, only to hide them from the marker.
    -- An export without the flag does not say which surveys are anonymous.
    coalesce(is_anonymous != 0, is_of_survey) IS TRUE AND kind != 'assignment' AS anonymous,
    CASE
        WHEN is_staff THEN true
        -- A team's submission belongs to user 0.
        WHEN is_staff_if_to_another THEN (cell_id(relateduserid) NOT IN (actor, '0')) IS TRUE
        ELSE false
    END AS staff_only
FROM judged
