formats += 'firefox'
sources += files('format.c', 'gather.c', 'tables.c', 'threads.c', 'tracks.c')
