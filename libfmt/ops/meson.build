sources += files(
  'clock.c',
  'diff.c',
  'filter.c',
  'leak.c',
  'merge.c',
  'select.c',
  'view.c',
  'view_frames.c',
)
