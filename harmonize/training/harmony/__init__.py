"""Training and evaluating the harmony model."""
