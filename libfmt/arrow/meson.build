sources += files('ranking.c', 'samples.c', 'stream.c', 'table.c')
sources += files('../formats/table/columns.c')
