"""An entry for each table and figure of the two papers."""
