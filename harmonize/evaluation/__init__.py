"""Labelled folders and metrics. Needs no train extra."""
