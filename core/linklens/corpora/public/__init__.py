"""The public corpora: their pinned downloads, and those that need more than a format's reader."""
