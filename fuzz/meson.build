# docs/fuzzing.md has the commands that build these.
harness = static_library(
  'harness',
  files('check_events.c', 'checks.c', 'harness.c', 'loose.c', 'loose_jfr.c', 'loose_pfz.c'),
  files('../tests/faults/examples.c', '../tests/faults/wrappers.c'),
  include_directories: '../tests/faults',
  dependencies: internal_dep,
  build_by_default: false,
)
harness_dep = declare_dependency(
  link_with: harness,
  include_directories: '../tests/faults',
  dependencies: internal_dep,
)

executable('fuzz-tool', 'tool.c', dependencies: harness_dep, build_by_default: false)
# With afl-clang-fast, this flag links AFL++'s persistent driver in place of libFuzzer.
executable(
  'fuzz-engine',
  'engine.c',
  dependencies: harness_dep,
  link_args: '-fsanitize=fuzzer',
  build_by_default: false,
)
