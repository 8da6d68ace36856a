sources += files(
  'amount.c',
  'chains.c',
  'doubts.c',
  'hot_set.c',
  'peek.c',
  'prune.c',
  'ranking.c',
  'report.c',
  'sources.c',
  'tally.c',
  'weight.c',
)
