"""A song as arrays: its notes, its timeline and its grid. It knows no file format."""
