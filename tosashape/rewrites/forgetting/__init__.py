"""`--forget`: erases declared types, and finds the constants that were made for them."""
