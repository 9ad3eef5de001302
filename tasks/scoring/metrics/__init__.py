"""Measures of a score against what happened: accuracy, calibration and fairness."""
