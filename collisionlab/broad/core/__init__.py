"""What every method stands on: the index and its store, filters, tasks and the workspace."""
