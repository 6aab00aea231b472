"""What is kept on disk: checkpoints and their upgrade, the bundle, the Hub, atomic writes."""
