unit_tests += {'collapsed_reader': files('reader.c')}
