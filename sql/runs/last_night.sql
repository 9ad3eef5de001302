-- Takes: $as_of.
SELECT max(as_of) FROM published.runs WHERE command = 'run' AND status IN ('succeeded', 'held') AND as_of < $as_of
