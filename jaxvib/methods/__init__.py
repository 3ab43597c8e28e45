"""The methods behind one `fit` and one `Predictor`, and the models that they make."""
