formats += ['top', 'json', 'baseline']
sources += files(
  'baseline.c',
  'chains.c',
  'doubts.c',
  'figure.c',
  'format.c',
  'json.c',
  'page.c',
  'peek.c',
  'report.c',
  'sources.c',
  'text.c',
  'text_tables.c',
)
