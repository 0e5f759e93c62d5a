# The method as published. It states every value, so that tuning `default` never moves it.
gpu_precision: bf16
synopsis:
  model: facebook/bart-large-cnn
  precision: fp32
  source_tokens: 1024
  min_tokens: 56
  max_tokens: 142
  beams: 4
  no_repeat_ngram: 3
  length_penalty: 2.0
alignment:
  method: soft
  model: FacebookAI/roberta-large
  precision: fp32
  layer: 17
  context: window
  delta: 0.85
  hard_delta: 0.8
  baseline: 0.0
  min_segment_tokens: 5
votes:
  pattern: reciprocal
  own_article: true
  max_endorsers: 100
  trust: {}
pseudo_document:
  tokens: 1024
  openings: 0
  ranking: votes
  repeat_share: null
  min_words_ratio: 0.0
abstractor:
  model: facebook/bart-large-cnn
  precision: fp32
  lambdas: [0.8, 0.1, 0.1]
  beams: 4
  no_repeat_ngram: 3
  length_penalty: 2.0
check:
  model: FacebookAI/roberta-large-mnli
  precision: int8
composition:
  method: opening
training:
  parameters: all
  supported_only: false
  learning_rate: 3.0e-5
  warmup_share: 0.1
  batch: 4
  epochs: 2
  label_smoothing: 0.1
  dropout: 0.1
  clip: 0.1
  min_tokens: 10
  max_tokens: 50
