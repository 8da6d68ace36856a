unit_tests += {'rules_names': files('names.c')}
