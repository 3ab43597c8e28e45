"""Signal processing as pure functions. Time is the last axis."""
