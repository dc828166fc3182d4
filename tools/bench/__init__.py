"""`make bench`: collisionlab beside its peers, in one run, with the exact answers compared."""
