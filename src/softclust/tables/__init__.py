"""Tables: reading files and frames, deciding column roles, encoding, writing."""
