-- One row per source, course, account, local day and reason for exclusion: the events, summed.
-- Key: source, lms_course_id, lms_user_id, date, exclusion, first_at.
CREATE TABLE lms_days (
    source VARCHAR NOT NULL, -- The source's name in the settings.
    lms_course_id VARCHAR, -- NULL for the site.
    lms_user_id VARCHAR, -- NULL for the system.
    date DATE NOT NULL, -- The local day.
    exclusion VARCHAR, -- Why these events are nobody's clicks. NULL if they can count.
    events INTEGER NOT NULL, -- Rows of the log.
    staff_only BOOLEAN NOT NULL, -- Whether any was beyond what a student can do.
    clicks INTEGER NOT NULL, -- All clicks.
    objects INTEGER NOT NULL, -- Distinct pages and activities.
    home_clicks INTEGER NOT NULL, -- Clicks on the course's front page.
    content_clicks INTEGER NOT NULL, -- Clicks on teaching material.
    forum_clicks INTEGER NOT NULL, -- Clicks in forums and other shared spaces.
    quiz_clicks INTEGER NOT NULL, -- Clicks in quizzes.
    assignment_clicks INTEGER NOT NULL, -- Clicks in assignments.
    first_at BIGINT NOT NULL -- Unix seconds of the first. A day on which the site was rebuilt has a row for each site.
);
