-- Once a source can tell whether work is required, when it closes, or when a mark was released, it restates the
-- versions of which it could not. They change in place, so that each keeps the read that brought it.
-- That is not late data, but it changes what the reasons may quote, so the result says if it happened.
SET VARIABLE uncertain_work = (SELECT count(*) FROM history.assessments WHERE required IS NULL);
SET VARIABLE uncertain_marks = (SELECT count(*) FROM history.marks WHERE NOT release_known);

UPDATE history.assessments AS old
SET required = coalesce(old.required, new.required), closes_at = coalesce(old.closes_at, new.closes_at)
FROM staged.assessments AS new
WHERE ((old.required IS NULL AND new.required IS NOT NULL) OR (old.closes_at IS NULL AND new.closes_at IS NOT NULL))
    AND new.problem IS NULL
    AND old.source = new.source AND old.lms_course_id = new.lms_course_id AND old.assessment_id = new.assessment_id
    AND old.lms_user_id IS NOT DISTINCT FROM new.lms_user_id AND old.known_at IS NOT DISTINCT FROM new.known_at;

UPDATE history.marks AS old SET score = new.score, release_known = true
FROM staged.marks AS new
WHERE NOT old.release_known AND new.release_known AND new.problem IS NULL
    AND old.source = new.source AND old.lms_course_id = new.lms_course_id AND old.assessment_id = new.assessment_id
    AND old.lms_user_id = new.lms_user_id AND old.known_at = new.known_at;

DELETE FROM history.marks
WHERE NOT release_known AND (source, lms_course_id, assessment_id, lms_user_id) IN (
    SELECT source, lms_course_id, assessment_id, lms_user_id FROM staged.marks WHERE release_known AND problem IS NULL
);

SELECT getvariable('uncertain_work') > (SELECT count(*) FROM history.assessments WHERE required IS NULL)
    OR getvariable('uncertain_marks') > (SELECT count(*) FROM history.marks WHERE NOT release_known);
