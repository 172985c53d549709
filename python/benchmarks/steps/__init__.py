"""Steps of spectral solvers, each written in three ways. solvers.py times them."""
