-- One row per student on the list of $issued_on, under the ids that their enrolment has now.
-- Takes: $issued_on.
SELECT student_id, course_id FROM under_todays_ids('published.outreach_list') WHERE as_of = $issued_on;
