"""The graph IR: what a model computes, as values with a row for each member of a domain."""
