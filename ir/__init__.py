"""Programs, types and symbolic dims; reading files and editing them."""
