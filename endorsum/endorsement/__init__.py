"""From synopses to votes, and from votes to the pseudo-document."""
