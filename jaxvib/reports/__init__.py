"""Results to self-contained HTML and plots."""
