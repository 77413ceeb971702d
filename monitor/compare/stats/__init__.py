"""Which candidate is ahead, and which are worth asking further. No I/O."""
