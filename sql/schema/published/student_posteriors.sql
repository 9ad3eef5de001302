-- One row per student of a finished course on which the grid command has run: the posterior of P(alive) at the course's best cell.
-- Key: course_id, student_id.
CREATE TABLE published.student_posteriors (
    as_of DATE NOT NULL, -- The day from which the results that chose the cell were known.
    course_id VARCHAR NOT NULL, -- The course.
    student_id VARCHAR NOT NULL, -- A student who was enrolled at the end of that week.
    recipe VARCHAR NOT NULL, -- The cell's recipe.
    week INTEGER NOT NULL, -- The cell's teaching week.
    threshold INTEGER NOT NULL, -- The cell's threshold X.
    mode DOUBLE NOT NULL, -- The most probable value of P(alive), which the paper calls its MAP.
    low DOUBLE NOT NULL, -- Lower end of the 90% interval.
    high DOUBLE NOT NULL, -- Upper end of the 90% interval.
    draws FLOAT[] NOT NULL -- Equally weighted draws, from nested sampling.
);
