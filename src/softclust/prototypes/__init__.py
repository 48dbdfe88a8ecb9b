"""What a cluster is: a file for each kind of prototype."""
