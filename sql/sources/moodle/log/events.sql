-- One row per row of `log`, a part of logstore_standard_log. `part` is one row of facts about it,
-- and `event_lists` one row with the lists of tasks/settings/moodle_events.py.
WITH parsed AS (
    SELECT
        log.* RENAME (problem AS ragged),
        part.*,
        cell_integer(id) AS event_id,
        cell_seconds(timecreated) AS occurred_at,
        cell_id(userid) AS actor,
        CASE
            WHEN hashed_users THEN NOT regexp_matches(actor, '[\s@]')
            ELSE cell_integer(userid) IS NOT NULL
        END AS is_user,
        coalesce(cell_id(courseid), if(has_courses, NULL, default_course)) AS course,
        cell_integer(realuserid) AS real_user,
        coalesce(cell_integer(anonymous), TRY_CAST(anonymous AS BOOLEAN)::BIGINT) AS is_anonymous,
        cell_integer(dailyfrequency) AS total,
        -- \mod_quiz\event\attempt_viewed. A tool that escapes backslashes leaves the parts alone.
        eventname::VARCHAR AS full_name,
        parse_filename(full_name, 'backslash') AS short_name,
        split_part(ltrim(full_name, '\'), '\', 1) AS component,
        component || '/' || short_name AS qualified_name,
        short_name IN (SELECT unnest(course_page) FROM event_lists) AS is_course_page
    FROM log, part
)
SELECT
    file,
    CASE WHEN has_ids THEN coalesce(event_id, row) ELSE row END AS row,
    CASE
        WHEN ragged IS NOT NULL THEN ragged::VARCHAR
        WHEN event_id IS NULL THEN 'the id is not a whole number'
        WHEN occurred_at IS NULL THEN 'timecreated is neither Unix seconds nor an ISO date'
        WHEN is_user IS NOT TRUE THEN 'userid is not an id'
        WHEN numbered_courses AND cell_unreadable(courseid, cell_integer(courseid))
            THEN 'courseid is not a whole number'
        WHEN cell_unreadable(realuserid, real_user) THEN 'realuserid is not a whole number'
        WHEN cell_unreadable(anonymous, is_anonymous) THEN 'anonymous is neither 0 nor 1'
        WHEN cell_unreadable(dailyfrequency, total) OR total NOT BETWEEN 0 AND 1000000
            THEN 'the daily frequency is not a count'
    END AS problem,
    event_id,
    CASE WHEN problem IS NULL AND course NOT IN ('0', '1') THEN course END AS lms_course_id,
    CASE WHEN actor NOT IN ('0', '-1') AND is_user THEN actor END AS lms_user_id,
    occurred_at,
    CASE WHEN regexp_full_match(short_name, '[a-z0-9_]+') THEN short_name END AS event_name,
    CASE
        WHEN is_course_page THEN 'home'
        WHEN contains(full_name, 'mod_quiz\') THEN 'quiz'
        WHEN contains(full_name, 'mod_assign\') OR contains(full_name, 'assignsubmission_')
            OR contains(full_name, 'mod_workshop\') THEN 'assignment'
        WHEN contains(full_name, 'mod_forum\') OR contains(full_name, 'mod_chat\')
            OR contains(full_name, 'mod_wiki\') OR contains(full_name, 'mod_glossary\')
            OR contains(full_name, 'mod_data\') THEN 'forum'
        WHEN contains(full_name, 'mod_') OR contains(full_name, 'booktool_') THEN 'content'
        ELSE 'other'
    END AS kind,
    -- Level 70 is an activity, and 50 a course.
    CASE
        WHEN short_name IN ('user_enrolment_created', 'user_enrolment_deleted', 'extension_granted')
            OR short_name IN ('role_assigned', 'role_unassigned')
            AND coalesce(cell_integer(contextlevel), 50) = 50
            THEN cell_id(relateduserid)
    END AS subject_id,
    -- For an event that dates a row of another table, the object is that row.
    CASE
        WHEN subject_id IS NOT NULL OR short_name = 'assessable_submitted'
            OR contains(short_name, '_override_')
            THEN cell_integer(objectid)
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
    (is_anonymous != 0 AND kind != 'assignment') IS TRUE AS anonymous,
    (
        short_name IN (SELECT unnest(staff) FROM event_lists)
        OR qualified_name IN (SELECT unnest(staff) FROM event_lists)
        -- A team's submission belongs to user 0.
        OR cell_id(relateduserid) NOT IN (actor, '0') AND (
            short_name IN (SELECT unnest(staff_if_to_another) FROM event_lists)
            OR qualified_name IN (SELECT unnest(staff_if_to_another) FROM event_lists)
        )
    ) IS TRUE AS staff_only
FROM parsed
