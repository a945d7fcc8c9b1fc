"""Simulated crawls: which sampler gets the most out of an API and a budget (Coscia and Rossi 2018)."""
