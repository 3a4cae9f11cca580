"""The second stage: satisfiability, proofs and extremes of what propagation leaves open."""
