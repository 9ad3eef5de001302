-- One row per gradebook item that is a piece of work. Totals and calculated items are the course's
-- outcome, so they are left out.
-- Takes: moodle_assign, moodle_grade_items.
SELECT
    item.id AS itemid,
    courseid AS lms_course_id,
    CASE WHEN itemmodule IN ('assign', 'quiz') AND coalesce(itemnumber, 0) = 0
        THEN itemmodule || ':' || iteminstance
        ELSE 'item:' || item.id
    END AS assessment_id,
    coalesce(grademin, 0) AS lowest,
    grademax AS highest,
    hidden,
    item.timemodified AS edited,
    (blindmarking = 1) IS TRUE AS is_blind,
    -- Such an assignment keeps its marks out of the gradebook until they are released.
    is_blind OR (markingworkflow = 1) IS TRUE AS holds_back
FROM moodle_grade_items AS item
LEFT JOIN moodle_assign ON itemmodule = 'assign' AND moodle_assign.id = iteminstance
WHERE itemtype IN ('mod', 'manual') AND calculation IS NULL AND courseid != '1'
