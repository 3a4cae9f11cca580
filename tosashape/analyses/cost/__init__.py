"""What a function costs: multiply-accumulates, weights and activation memory, as numbers or formulas."""
