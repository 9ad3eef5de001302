ALTER TABLE signal_days ADD COLUMN room BIGINT;
CREATE TABLE silent_rooms (
    course_id VARCHAR, room BIGINT, source VARCHAR, since DATE, first_day DATE, last_day DATE,
    outage_from DATE, outage_until DATE, is_relied_on BOOLEAN
);
