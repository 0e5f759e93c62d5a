"""The static pages and the feed under OUTPUT/digest."""
