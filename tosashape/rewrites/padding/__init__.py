"""Strided ops at any size: `restoring` undoes the padding that an exporter fitted, and `remainders` fits it anew."""
