"""The beats and bars of music that was played without a click, and bar lines that a file has displaced."""
