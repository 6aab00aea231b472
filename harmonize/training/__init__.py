"""Corpora, augmentation, the gradient loop and metrics. Only the command line imports this package."""
