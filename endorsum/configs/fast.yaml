# For crawls without a GPU: leads stand in for synopses, and the summary is the best-endorsed article's opening.
# Only the aligner is loaded.
synopsis:
  model: null
abstractor:
  model: null
check:
  model: null
