"""Who composed it: tokens, structure, the mLSTM and the classifier. Only `model` and `inference` import torch."""
