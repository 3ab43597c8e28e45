"""The objectives of the two papers and the baselines, one to a file."""
