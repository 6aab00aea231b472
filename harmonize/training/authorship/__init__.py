"""Training and evaluating the authorship model."""
