"""Music made for training: progressions, real and made up, and a band that plays them."""
