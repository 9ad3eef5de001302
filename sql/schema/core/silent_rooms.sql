-- One row per course, room and spell in which attendance recorded nobody there on its usual days.
-- Key: course_id, room, first_day.
CREATE TABLE silent_rooms (
    course_id VARCHAR NOT NULL, -- The course.
    room BIGINT NOT NULL, -- As in signal_days, or 0 for all of the course's rooms.
    source VARCHAR NOT NULL, -- The source of its attendance.
    since DATE NOT NULL, -- The last day on which the room recorded anyone.
    first_day DATE NOT NULL, -- The first usual day that it missed.
    last_day DATE NOT NULL, -- The day before it recorded again, or its class met elsewhere.
    outage_from DATE, -- From when its class has been unseen for too long to be a holiday. NULL if never.
    outage_until DATE, -- The last day of that.
    is_relied_on BOOLEAN NOT NULL -- Whether a twentieth of the course would seem gone without it.
);
