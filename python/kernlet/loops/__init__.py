"""The loop IR, and the way to it from the graph: schedule, lower, plan memory, prove."""
