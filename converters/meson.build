prof_convert = executable(
  'prof-convert',
  files('arguments.c', 'closing.c', 'help.c', 'main.c', 'terminal.c'),
  dependencies: profformat_static_dep,
  install: true,
)
