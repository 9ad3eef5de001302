-- Deletes what is past retention from a layer: the staged rows, or the history.
-- Takes: {layer}.
DELETE FROM {layer}.records WHERE course_id IN (SELECT course_id FROM pruned_courses);
DELETE FROM {layer}.events WHERE occurred_at < (SELECT max(events_before) FROM pruned_courses);

DELETE FROM {layer}.events AS old USING pruned_lms_courses AS pruned
WHERE old.source = pruned.source AND old.lms_course_id = pruned.lms_course_id
    AND occurred_at < rows_before;

DELETE FROM {layer}.lms_enrolments AS old USING pruned_lms_courses AS pruned
WHERE old.source = pruned.source AND old.lms_course_id = pruned.lms_course_id
    AND changed_at < rows_before;

DELETE FROM {layer}.submissions AS old USING pruned_lms_courses AS pruned
WHERE old.source = pruned.source AND old.lms_course_id = pruned.lms_course_id
    AND submitted_at < rows_before;

DELETE FROM {layer}.marks AS old USING pruned_lms_courses AS pruned
WHERE old.source = pruned.source AND old.lms_course_id = pruned.lms_course_id
    AND known_at < rows_before;

DELETE FROM {layer}.assessments AS old USING pruned_lms_courses AS pruned
WHERE old.source = pruned.source AND old.lms_course_id = pruned.lms_course_id
    AND lms_user_id IS NOT NULL AND coalesce(known_at, 0) < rows_before;

-- An old value, such as an entry score, still stands for a student who has a later course.
DELETE FROM {layer}.student_values
WHERE upper(course_id) IN (SELECT upper(course_id) FROM pruned_courses) OR (
    epoch(date) < (SELECT max(events_before) FROM pruned_courses)
    AND loose(student_id) NOT IN (
        SELECT loose(student_id) FROM enrolments ANTI JOIN pruned_courses USING (course_id)
        UNION SELECT loose(student_id) FROM {layer}.records WHERE student_id IS NOT NULL
    )
);

-- An award goes with its student's last course.
DELETE FROM {layer}.awards
WHERE loose(student_id) NOT IN (
    SELECT loose(student_id) FROM (
        SELECT student_id FROM history.records ANTI JOIN pruned_courses USING (course_id)
        UNION SELECT student_id FROM {layer}.records WHERE student_id IS NOT NULL
    )
);
