unit_tests += {'jfr_reader': files('builder.c', 'reader.c'), 'jfr_writer': files('writer.c')}
