"""Tasks, the one runner of tasks by variants by seeds, and the scores."""
