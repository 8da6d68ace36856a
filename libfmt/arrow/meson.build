sources += files('ranking.c', 'samples.c', 'stream.c', 'table.c')
