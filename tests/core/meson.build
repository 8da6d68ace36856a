unit_tests += {'core_threads': files('threads.c')}
