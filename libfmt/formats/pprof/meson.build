formats += ['pprof', 'pprof_legacy']
sources += files('blocks.c', 'format.c', 'legacy.c', 'probe.c', 'read.c', 'scan.c')
sources += files('write.c', 'write_header.c', 'write_plan.c', 'write_samples.c')
