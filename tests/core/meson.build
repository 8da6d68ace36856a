unit_tests += {'core_threads': files('threads.c'), 'core_heap': files('heap.c')}
