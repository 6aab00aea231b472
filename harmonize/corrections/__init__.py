"""A `chords.csv` that the user has corrected, taken in place of the chords that were found."""
