formats += ['pprof', 'pprof_legacy']
sources += files('format.c', 'legacy.c', 'probe.c', 'read.c', 'scan.c', 'write.c', 'write_samples.c')
