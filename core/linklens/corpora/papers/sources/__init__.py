"""Papers as their authors and publishers hold them, in which a citation names its entry."""
