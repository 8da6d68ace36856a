formats += ['top', 'json', 'baseline']
sources += files(
  'baseline.c',
  'format.c',
  'json.c',
  'terminal.c',
  'text.c',
  'text_tables.c',
  'words.c',
)
