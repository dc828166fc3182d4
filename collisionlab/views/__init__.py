"""Everything that draws. Import by module: `from collisionlab.views import boxes`."""
