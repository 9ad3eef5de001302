"""When students withdraw: the EWW distribution, its baselines, and how they are fitted and used.

"The paper" in this package is "Bayesian Analysis of Exponentiated-Weibull Weibull Distribution for
Modelling Student Dropout Times", and equation numbers are its own.
"""
