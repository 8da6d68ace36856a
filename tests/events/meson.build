unit_tests += {'sample_tables': files('sample_tables.c')}
