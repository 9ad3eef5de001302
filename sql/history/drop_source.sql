-- Empties the history of a source that is about to be replaced whole.
-- Takes: $source.
DELETE FROM protected_attributes
WHERE course_id IN (
    SELECT course_id FROM history.extracts WHERE source = $source
    EXCEPT SELECT course_id FROM history.extracts WHERE source <> $source
);
DELETE FROM history.event_kinds WHERE source = $source;
DELETE FROM history.events WHERE source = $source;
DELETE FROM history.reads WHERE source = $source;
DELETE FROM history.downloads WHERE source = $source;
DELETE FROM history.lms_courses WHERE source = $source;
DELETE FROM history.lms_links WHERE source = $source;
DELETE FROM history.lms_users WHERE source = $source;
DELETE FROM history.lms_enrolments WHERE source = $source;
DELETE FROM history.assessments WHERE source = $source;
DELETE FROM history.submissions WHERE source = $source;
DELETE FROM history.marks WHERE source = $source;
DELETE FROM history.titles WHERE source = $source;
DELETE FROM history.extracts WHERE source = $source;
DELETE FROM history.records WHERE source = $source;
DELETE FROM history.student_values WHERE source = $source;
DELETE FROM history.awards WHERE source = $source;
DELETE FROM lms_days WHERE source = $source;
DELETE FROM source_days WHERE source = $source;
DELETE FROM quarantine WHERE source = $source;
