"""Generators that make a constant again at another size. All but `views` need NumPy, so they are imported late."""
