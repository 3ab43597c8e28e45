"""The methods that train a network: one way to fit, and an objective each."""
