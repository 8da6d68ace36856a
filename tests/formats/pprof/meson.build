wire = files('wire.c')
unit_tests += {'pprof_reader': [files('reader.c'), wire], 'pprof_coding': files('coding.c')}
