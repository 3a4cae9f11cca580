"""What the sequences of ops that exporters write stand for, each recognised once."""
