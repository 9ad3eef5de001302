-- One row per piece of work and table that its marks are worked out from, with a digest of its rows.
-- It must cover all that given_marks.sql and visible_marks.sql read. A piece waits if a release is
-- still to come, or if a mark has no time and so is dated by each read.
-- Takes: mark_items, item_hiding, activity_marks, moodle_grade_grades, moodle_grade_grades_history, leavers_marks, $newest.
WITH of_items AS (
    SELECT
        itemid,
        sum(hash(hash(userid, finalgrade, timemodified, hidden))) AS digest,
        bool_or(hidden > $newest OR timemodified IS NULL AND finalgrade IS NOT NULL) AS waits
    FROM moodle_grade_grades
    GROUP BY itemid
    UNION ALL
    SELECT
        itemid,
        sum(hash(hash(id, action, userid, rawgrade, rawgrademax, finalgrade, hidden, timemodified))),
        bool_or(hidden > $newest)
    FROM moodle_grade_grades_history
    GROUP BY itemid
    UNION ALL
    SELECT itemid, sum(hash(hash(userid, timemodified))), false
    FROM leavers_marks
    GROUP BY itemid
)
SELECT assessment_id, hash(digest) AS digest, waits FROM of_items JOIN mark_items USING (itemid)
UNION ALL
SELECT assessment_id, hash(hash(mark_items)), false FROM mark_items
UNION ALL
SELECT assessment_id, hash(hash(item_hiding)), greatest(since, hidden) > $newest FROM item_hiding
UNION ALL
SELECT assessment_id, hash(sum(hash(hash(activity_marks)))), false FROM activity_marks GROUP BY assessment_id
