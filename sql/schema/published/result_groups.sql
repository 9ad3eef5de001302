-- One row per model version and group of its training students: their clicks up to the point in
-- the course for which it was trained, and their results. Groups of under ten people have no row.
-- Key: model_version, as_of, dimension, position.
CREATE TABLE published.result_groups (
    model_version VARCHAR NOT NULL, -- The model.
    as_of DATE NOT NULL, -- The day from which the results behind it were known.
    dimension VARCHAR NOT NULL, -- What they are grouped by: clicks, in tenths of their class; result; grade_points; or age.
    group_name VARCHAR NOT NULL, -- The group.
    position INTEGER NOT NULL, -- Its place along the axis, from 1.
    students INTEGER NOT NULL, -- Enrolments in it.
    fail_share DOUBLE NOT NULL, -- The share that ended without a pass.
    clicks_low DOUBLE NOT NULL, -- The lower quartile of their clicks.
    clicks_median DOUBLE NOT NULL, -- The median.
    clicks_high DOUBLE NOT NULL -- The upper quartile.
);
