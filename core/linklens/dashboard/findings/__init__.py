"""What changes the heads' score: the views of /findings."""
