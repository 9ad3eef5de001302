"""The requests that Canvas's pages and apps make by themselves, as controller.action.

Opening anything in a course makes a request of its own, so leaving these out loses no visit.
"""

BACKGROUND = (
    # An open page reports back. A ping comes under any controller.
    *("ping", "page_views.update"),
    *("quizzes/quiz_submissions.backup", "quizzes/quiz_submission_events_api.create"),
    # Canvas's own record of a student's last activity skips these two.
    *("courses.activity_stream_summary", "courses.enrollment_invitation"),
    # Dashboards, planners and the apps ask for these about each of a student's courses.
    *("courses.todo_items", "courses.permissions", "courses.api_settings", "tabs.index"),
    *("announcements_api.index", "calendar_events_api.index", "planner.index"),
    *("enrollments_api.index", "grading_periods.index", "feature_flags.enabled_features"),
    *("external_tools.visible_course_nav_tools", "external_tools.all_visible_nav_tools"),
    *("lti/lti_apps.launch_definitions", "files.image_thumbnail", "files.show_thumbnail"),
    *("users.user_dashboard", "users.dashboard_cards", "users.dashboard_sidebar"),
    *("users.dashboard_stream_items", "users.activity_stream_summary", "users.todo_items"),
    *("users.missing_submissions", "conversations.unread_count", "content_shares.unread_count"),
    # Calendars and feed readers poll.
    *("calendar_events_api.public_feed", "announcements.public_feed", "courses.public_feed"),
    "discussion_topics.public_feed",
)
