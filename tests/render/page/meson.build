unit_tests += {'page_writer': files('writer.c')}
