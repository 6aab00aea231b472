"""One importer for each corpus."""
