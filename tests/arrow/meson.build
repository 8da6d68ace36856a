unit_tests += {'arrow_tables': files('tables.c')}
