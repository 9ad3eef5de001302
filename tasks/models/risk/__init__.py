"""Will they pass: the forest, and the measures that it is judged by."""
