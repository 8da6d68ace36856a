unit_tests += {'html_writer': files('writer.c')}
