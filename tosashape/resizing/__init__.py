"""Takes a model that was exported at one size to another: `driver.resize` is the way in.

A batch of 1 is changed by `batching`, whose rules are exact. Any other dim is changed by `stretching`, which reads from
the file what each size constant stood for.
"""
