-- One row per course and planned teaching week, dated on the week's last day.
CREATE VIEW checkpoints AS
SELECT course_id, date AS as_of, planned_day // 7 AS week, max(week) OVER (PARTITION BY course_id) AS weeks
FROM course_days
WHERE planned_day % 7 = 0 AND NOT is_break;
