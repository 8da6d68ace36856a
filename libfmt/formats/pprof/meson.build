formats += ['pprof', 'pprof_legacy']
sources += files('blocks.c', 'format.c', 'legacy.c', 'probe.c', 'read.c', 'scan.c', 'write.c', 'write_samples.c')
