"""Conflicts and dims, explained. A run that needs no explanation loads none of this."""
