"""From a table to a result: `cluster`, `Clustering`, the methods and the model file."""
