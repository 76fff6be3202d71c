"""The benchmark: Rosenblatt beside its peers."""
