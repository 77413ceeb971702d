"""The kinds of judge. `base` says what a kind supplies, and `table` lists them.

Reading a config imports this package, so NumPy is imported only inside the methods that need it.
"""
