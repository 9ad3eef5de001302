"""Will they pass: the starter, the models learned locally, and the measures that judge them."""
