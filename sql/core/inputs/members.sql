-- One row per course, with a digest of whose rows count for it. While that and its links stay the
-- same, only days with new events need summing again.
-- Takes: members.
SELECT course_id, hash(sum(hash(hash(student_id, source, lms_course_id, lms_user_id, arrival, from_read, to_read, was_staff)))) AS inputs
FROM members
GROUP BY course_id
