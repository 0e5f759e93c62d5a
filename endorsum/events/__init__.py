"""How the articles of an event relate: order, copies and sources."""
