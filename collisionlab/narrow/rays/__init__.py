"""A ray's walk down a tree of boxes, which every cast takes, and many rays in one call."""
