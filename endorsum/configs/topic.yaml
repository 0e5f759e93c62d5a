# For articles of weeks or months that you have grouped: the sentences that together cover the most endorsed concepts.
abstractor:
  model: null
composition:
  method: coverage
