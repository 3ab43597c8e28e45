"""Tasks, their splits, and the one runner of tasks by variants by seeds."""
