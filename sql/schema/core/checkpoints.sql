-- One row per course and planned teaching week, dated on the week's last day.
-- Key: course_id, as_of.
CREATE VIEW checkpoints AS
SELECT
    course_id, -- The course.
    as_of : date, -- The week's last day.
    week : planned_day // 7, -- The teaching week, from 1.
    weeks : max(week) OVER (PARTITION BY course_id) -- The course's teaching weeks.
FROM course_days
WHERE planned_day % 7 = 0 AND NOT is_break;
