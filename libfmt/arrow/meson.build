sources += files('events.c', 'ranking.c', 'samples.c', 'stream.c', 'table.c')
