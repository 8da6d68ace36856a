formats += 'jfr'
sources += files(
  'chunk.c',
  'digest.c',
  'events.c',
  'fold.c',
  'format.c',
  'labels.c',
  'metadata.c',
  'ranks.c',
  'read.c',
  'record.c',
  'settings.c',
  'traces.c',
  'varints.c',
)
