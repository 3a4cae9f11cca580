"""Questions about a solution. None of them changes the model."""
