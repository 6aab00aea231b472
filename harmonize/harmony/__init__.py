"""Frames, the network and decoding. Only `model`, `cyclic` and `inference` import torch."""
