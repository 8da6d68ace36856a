# It takes the command's flags, so that both do the same job.
executable(
  'calls',
  'calls.c',
  files('../converters/arguments.c', '../converters/help.c', '../converters/terminal.c'),
  include_directories: '../converters',
  dependencies: profformat_dep,
)
executable('describe', 'describe.c', dependencies: profformat_dep)
executable(
  'traced',
  'traced.c',
  command_sources,
  dependencies: internal_dep,
  build_by_default: false,
)
