"""A study as a folder of files that opens with no server. Its figures, scripts and sentences are the dashboard's."""
