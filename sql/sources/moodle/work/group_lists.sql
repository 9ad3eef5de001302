-- One row per group of a course that has restricted work, with its groupings and its members.
-- Takes: restrictions, moodle_groupings_groups, moodle_groups, memberships.
SELECT
    moodle_groups.id AS groupid,
    courseid AS lms_course_id,
    coalesce(groupings, []) AS groupings,
    coalesce(members, []) AS members
FROM moodle_groups
LEFT JOIN (
    SELECT groupid, list(groupingid) AS groupings FROM moodle_groupings_groups GROUP BY ALL
) AS grouped ON grouped.groupid = moodle_groups.id
LEFT JOIN (
    SELECT groupid, list({'userid': userid, 'joined_at': coalesce(timeadded, 0)}) AS members
    FROM memberships
    GROUP BY ALL
) AS joined ON joined.groupid = moodle_groups.id
WHERE courseid IN (SELECT lms_course_id FROM restrictions)
