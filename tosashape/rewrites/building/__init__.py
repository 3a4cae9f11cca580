"""What the rewrites share: ways to build ops, to cover functions and to solve an edited model again."""
