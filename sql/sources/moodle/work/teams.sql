-- One row per team assignment and user of its course. Moodle puts those who are in none of the
-- assignment's groups, or in several, together in team 0, unless it bars them from handing in.
-- Takes: moodle_assign, moodle_enrol, moodle_groupings_groups, moodle_groups, memberships, moodle_user_enrolments, $given.
WITH team_work AS (
    FROM moodle_assign
    WHERE teamsubmission = 1 AND list_has_all($given, ['groups', 'groups_members', 'groupings_groups'])
),
grouped AS (
    SELECT team_work.id AS assignment, userid, min(groupid) AS team, min(timeadded) AS joined_at
    FROM team_work
    JOIN moodle_groups ON courseid = course AND participation IS DISTINCT FROM 0
    JOIN memberships ON groupid = moodle_groups.id
    WHERE coalesce(teamsubmissiongroupingid, 0) = 0 OR (teamsubmissiongroupingid, groupid) IN (
        SELECT groupingid, groupid FROM moodle_groupings_groups
    )
    GROUP BY ALL
    HAVING count(DISTINCT groupid) = 1
),
enrolled AS (
    SELECT
        team_work.id AS assignment, userid, preventsubmissionnotingroup = 1 AS needs_group,
        min(timecreated) AS enrolled_at
    FROM team_work
    JOIN moodle_enrol ON courseid = course
    JOIN moodle_user_enrolments ON enrolid = moodle_enrol.id
    GROUP BY ALL
)
SELECT
    assignment,
    userid,
    coalesce(team, if(needs_group, NULL, 0)) AS team,
    coalesce(joined_at, enrolled_at) AS joined_at
FROM grouped
FULL JOIN enrolled USING (assignment, userid)
