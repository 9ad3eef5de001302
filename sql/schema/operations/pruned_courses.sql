-- One row per course whose students' rows were deleted as past retention. They are not read again.
-- Key: course_id.
CREATE TABLE pruned_courses (
    course_id VARCHAR NOT NULL, -- The course.
    end_date DATE NOT NULL, -- Its last day.
    events_before BIGINT NOT NULL -- Unix seconds. Earlier events went with it, in any course or none.
);
