"""Geometry from named columns: what headers mean, for data in memory and for the table readers alike."""
