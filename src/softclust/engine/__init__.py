"""One loop for every batch method: blocks of rows, rules, sources and the solver."""
