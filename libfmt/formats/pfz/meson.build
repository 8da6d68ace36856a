formats += 'pfz'
sources += files(
  'block.c',
  'columns.c',
  'format.c',
  'read.c',
  'read_samples.c',
  'read_tables.c',
  'records.c',
  'write.c',
  'write_plan.c',
  'write_samples.c',
  'write_tables.c',
)
