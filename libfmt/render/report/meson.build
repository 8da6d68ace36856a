formats += ['top', 'json', 'baseline']
sources += files(
  'baseline.c',
  'chains.c',
  'doubts.c',
  'figure.c',
  'format.c',
  'json.c',
  'peek.c',
  'report.c',
  'sources.c',
  'terminal.c',
  'text.c',
  'text_tables.c',
)
