-- Records the courses in `expired` as pruned, with the bounds of what goes with them.
-- Courses, links and extracts' dates name nobody and stay, so other courses match as they did.
-- Takes: expired, $cutoff.
INSERT INTO pruned_courses
SELECT
    course_id,
    end_date,
    -- A course's activity counts from 28 days before day 0. One more day covers any time zone.
    epoch((
        SELECT least($cutoff, min(start_date)) - 29 FROM courses ANTI JOIN expired USING (course_id)
    ))::BIGINT
FROM expired;

-- A place that was reset keeps the rows of the offerings that came after.
INSERT INTO pruned_lms_courses
SELECT source, lms_course_id, epoch(least($cutoff + 1, min(kept_from) - 1))::BIGINT
FROM (
    SELECT
        source, lms_course_id,
        if(course_id IN (SELECT course_id FROM expired), NULL, greatest(from_day, to_timestamp(from_read)::DATE)) AS kept_from
    FROM course_links
)
GROUP BY source, lms_course_id
HAVING count(kept_from) < count(*) AND coalesce(min(kept_from) > DATE '1970-01-01', true);

-- A student who stayed enrolled through the reset has no later row, so theirs moves to the bound.
UPDATE history.lms_enrolments AS old
SET changed_at = rows_before
FROM (
    SELECT source, lms_course_id, lms_user_id, max(changed_at) AS last_change, rows_before
    FROM history.lms_enrolments
    JOIN (SELECT source, lms_course_id, max(rows_before) AS rows_before FROM pruned_lms_courses GROUP BY ALL)
        USING (source, lms_course_id)
    SEMI JOIN (
        FROM enrolments ANTI JOIN expired USING (course_id) JOIN course_links USING (course_id) JOIN accounts USING (source, student_id)
    ) USING (source, lms_course_id, lms_user_id)
    WHERE changed_at < rows_before
    GROUP BY ALL
) AS stayed
WHERE old.source = stayed.source AND old.lms_course_id = stayed.lms_course_id
    AND old.lms_user_id = stayed.lms_user_id AND changed_at = last_change AND enrolled;

DELETE FROM lms_days WHERE first_at < (SELECT max(events_before) FROM pruned_courses);

DELETE FROM lms_days AS old USING pruned_lms_courses AS pruned
WHERE old.source = pruned.source AND old.lms_course_id = pruned.lms_course_id
    AND first_at < rows_before;

-- The next build counts them all again.
DELETE FROM event_counts;

DELETE FROM decisions
WHERE (as_of, student_id) IN (SELECT (as_of, student_id) FROM published.student_scores SEMI JOIN expired USING (course_id));

DELETE FROM published.student_summary
WHERE list_has_any(courses, (SELECT list(course_id) FROM expired));

-- A student's term goes with the last of their courses in it.
CREATE TEMP TABLE expired_terms AS SELECT DISTINCT upper(term) AS term FROM courses SEMI JOIN expired USING (course_id);
CREATE TEMP TABLE kept_terms AS
SELECT DISTINCT student_id, upper(term) AS term
FROM under_each_id('enrolments')
JOIN courses USING (course_id)
ANTI JOIN expired USING (course_id)
WHERE upper(term) IN (FROM expired_terms);
DELETE FROM published.student_terms WHERE upper(term) IN (FROM expired_terms) AND (student_id, upper(term)) NOT IN (FROM kept_terms);
DELETE FROM published.replaced_rows
WHERE table_name = 'return_scores' AND (as_of, student_id) IN (
    SELECT (as_of, student_id)
    FROM (
        SELECT as_of, student_id, term FROM published.return_scores
        UNION ALL SELECT as_of, student_id, earlier->>'term' FROM published.replaced_rows WHERE table_name = 'return_scores'
    )
    WHERE upper(term) IN (FROM expired_terms) AND (student_id, upper(term)) NOT IN (FROM kept_terms)
);
DELETE FROM published.return_scores WHERE upper(term) IN (FROM expired_terms) AND (student_id, upper(term)) NOT IN (FROM kept_terms);
DROP TABLE expired_terms;
DROP TABLE kept_terms;
