-- One row per course, date, recipe, threshold and student: the recency, frequency and duration that
-- the Pareto/NBD is fitted to. Weekly checkpoints and the last week's dates are kept.
-- Key: course_id, as_of, recipe, threshold, student_id.
CREATE TABLE rfd_features (
    course_id VARCHAR NOT NULL, -- The course.
    as_of DATE NOT NULL, -- The date.
    recipe VARCHAR NOT NULL, -- What counts as an event: active_days, or the paper's clicks.
    threshold BIGINT NOT NULL, -- X: a day is active when its clicks exceed this.
    student_id VARCHAR NOT NULL, -- The student.
    enrolled BOOLEAN NOT NULL, -- False if they have withdrawn. The fit still learns from them.
    frequency DOUBLE NOT NULL, -- x: the events.
    recency DOUBLE NOT NULL, -- t_x: the time of the last event, in the days of duration.
    duration DOUBLE NOT NULL, -- T: teaching days observed. For active_days, from when the student joined, and a day on which few came counts less than 1.
    day_length DOUBLE NOT NULL -- What the class's average teaching day has counted under active_days.
);
