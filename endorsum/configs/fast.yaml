# For crawls without a GPU: leads stand in for synopses, and the summary quotes the articles. No BART is loaded.
synopsis:
  model: null
abstractor:
  model: null
