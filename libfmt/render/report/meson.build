formats += ['top', 'json', 'markdown', 'baseline']
sources += files(
  'baseline.c',
  'format.c',
  'json.c',
  'markdown.c',
  'picker.c',
  'terminal.c',
  'text.c',
  'text_groups.c',
  'text_notes.c',
  'text_tables.c',
  'words.c',
)
