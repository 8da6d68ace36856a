sources += files(
  'choice.c',
  'constants.c',
  'cursor.c',
  'cut.c',
  'filter.c',
  'json.c',
  'load.c',
  'names.c',
  'rows.c',
  'schema.c',
  'values.c',
)
