"""How articles relate: copies, sources, grouping into events, and continuing stories."""
