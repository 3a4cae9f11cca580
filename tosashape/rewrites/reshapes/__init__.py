"""`--reassociate`: reshapes become collapses and expansions, where no requirement is lost."""
