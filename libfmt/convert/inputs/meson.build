sources += files(
  'archives.c',
  'contents.c',
  'conventions.c',
  'gather.c',
  'grown.c',
  'inputs.c',
  'kinds.c',
  'repeats.c',
  'sources.c',
  'survey.c',
  'unmarked.c',
  'walk.c',
)
