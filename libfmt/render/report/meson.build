formats += ['top', 'json', 'markdown', 'baseline']
sources += files(
  'baseline.c',
  'diagnosis.c',
  'format.c',
  'json.c',
  'markdown.c',
  'next_step.c',
  'picker.c',
  'terminal.c',
  'text.c',
  'text_groups.c',
  'text_notes.c',
  'text_tables.c',
  'words.c',
)
