formats += 'pprof'
sources += files('format.c', 'write.c', 'write_samples.c')
