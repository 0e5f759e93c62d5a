"""Speed on a GPU without BART's weights or Ray: random weights do the work, and a recording gives the text."""
