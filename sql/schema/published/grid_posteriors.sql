-- One row per posterior at a chosen cell and quantity: a parameter, or an example's P(alive).
-- Key: module, course_id, quantity, example.
CREATE TABLE published.grid_posteriors (
    as_of DATE NOT NULL, -- The day from which the results used here were known.
    module VARCHAR, -- The module of the choice in grid_choice, or of the course. NULL for the choice on all courses.
    course_id VARCHAR, -- The course, for a run of the grid command. NULL for a choice's pooled sample.
    quantity VARCHAR NOT NULL, -- r, alpha, s, beta or p_alive.
    example VARCHAR, -- For p_alive, the history of an unnamed student, in words. There are up to four.
    mode DOUBLE NOT NULL, -- The most probable value.
    low DOUBLE NOT NULL, -- Lower end of the 90% interval.
    high DOUBLE NOT NULL, -- Upper end of the 90% interval.
    draws FLOAT[] NOT NULL -- Equally weighted draws, in the same order for every quantity of a run.
);
