"""From a problem to a result: the walk, propagation, search and explanations."""
