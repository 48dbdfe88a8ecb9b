"""Speed beside the peers, in one run. `make bench` runs all of it."""
