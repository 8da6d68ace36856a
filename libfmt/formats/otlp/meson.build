formats += ['otlp', 'otlp_old']
sources += files(
  'attributes.c',
  'columns.c',
  'dictionary.c',
  'format.c',
  'layout.c',
  'probe.c',
  'read.c',
  'read_profiles.c',
  'write.c',
  'write_dictionary.c',
)
