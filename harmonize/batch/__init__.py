"""Many inputs: finding them, naming and writing their outputs, workers, and the ledger. No torch."""
