"""Who causes each of Moodle's events. Every reader of Moodle's log goes by these lists.

An event is named as its class is, such as ``extension_granted``. Where components differ on a
name, the entry has the component too: ``mod_quiz/report_viewed``. An event in no list is its
user's own act, so that a plugin's clicks count without being known here.

Moodle's own ``edulevel`` cannot serve: it files a student's review of a quiz under teaching, and
the side effects of a page view under the id of whoever happened to load the page.
"""

# Moodle logs these under a student's id, though they are done to the student or as a side effect.
PASSIVE = (
    # The gradebook recalculates on anybody's request.
    *("user_graded", "grade_deleted", "grade_item_created", "grade_item_updated"),
    *("grade_item_deleted", "attempt_manual_grading_completed"),
    *("attempt_becameoverdue", "attempt_abandoned"),
    # Completions and awards.
    *("course_module_completion_updated", "course_completed", "course_completion_updated"),
    *("badge_awarded", "badge_revoked", "certificate_issued", "user_leveledup"),
    *("competency_evidence_created", "competency_user_competency_rated_in_course"),
    # Messages to the student, and the app's polling.
    *("notification_sent", "email_failed", "webservice_function_called"),
    # Enrolment plugins bring a student's courses and groups up to date when they log in.
    *("user_enrolment_created", "user_enrolment_updated", "user_enrolment_deleted"),
    *("role_assigned", "role_unassigned", "group_member_added", "group_member_removed"),
    *("cohort_member_added", "cohort_member_removed", "enrol_instance_created", "group_created"),
    # A course's missing parts are made when it is first shown.
    *("course_section_created", "calendar_event_created", "calendar_event_updated"),
    "calendar_event_deleted",
    # A workshop moves on to its next phase when somebody opens it after the deadline.
    "phase_switched",
)

# No student can cause these, under the roles that Moodle installs.
STAFF = (
    # Building the course.
    *("course_updated", "course_restored", "course_backup_created", "course_content_deleted"),
    *("course_reset_started", "course_reset_ended", "course_section_updated"),
    *("course_section_deleted", "course_module_created", "course_module_updated"),
    *("course_module_deleted", "chapter_created", "chapter_updated", "chapter_deleted"),
    *("edit_page_viewed", "slot_created", "slot_deleted", "slot_moved", "slot_mark_updated"),
    *("attempt_preview_started", "questions_imported", "questions_exported"),
    *("course_created", "folder_updated", "mod_lesson/page_created", "mod_lesson/page_updated"),
    *("mod_lesson/page_deleted", "discussion_pinned", "discussion_moved"),
    *("discussion_lock_updated", "entry_approved"),
    # Its people.
    *("capability_assigned", "capability_unassigned"),
    *("enrol_instance_updated", "enrol_instance_deleted", "user_loggedinas", "notes_viewed"),
    *("note_created", "note_updated", "note_deleted", "grouping_updated", "grouping_deleted"),
    *("extension_granted", "user_override_created", "user_override_updated"),
    *("user_override_deleted", "group_override_created", "group_override_updated"),
    *("group_override_deleted", "mod_attendance/attendance_taken", "mod_attendance/session_added"),
    # Marking.
    *("grading_table_viewed", "grading_form_viewed", "submission_graded", "identities_revealed"),
    *("workflow_state_updated", "marker_updated", "all_submissions_downloaded"),
    *("submission_locked", "submission_unlocked", "question_manually_graded", "attempt_regraded"),
    *("attempt_reopened", "essay_assessed", "grade_exported"),
    *("batch_set_workflow_state_viewed", "batch_set_marker_allocation_viewed"),
    "mod_quiz/attempt_deleted",
    # Reports on the class.
    "mod_attendance/report_viewed",
    *("gradereport_grader/grade_report_viewed", "gradereport_singleview/grade_report_viewed"),
    *("gradereport_history/grade_report_viewed", "gradereport_summary/grade_report_viewed"),
    *("report_log/report_viewed", "report_loglive/report_viewed", "mod_quiz/report_viewed"),
    *("report_participation/report_viewed", "report_completion/report_viewed"),
    *("mod_choice/report_viewed", "mod_scorm/report_viewed", "activity_report_viewed"),
)

# A student can cause these too, but only to themselves.
STAFF_IF_TO_ANOTHER = (
    *("user_enrolment_created", "user_enrolment_updated", "user_enrolment_deleted"),
    *("role_assigned", "role_unassigned", "group_member_added", "group_member_removed"),
    *("mod_assign/submission_viewed", "mod_assign/submission_removed"),
    *("mod_quiz/attempt_reviewed", "report_outline/report_viewed"),
)

# Views of the course's page. From Moodle 4.4, a section has a page and an event of its own.
COURSE_PAGE = ("course_viewed", "section_viewed")
