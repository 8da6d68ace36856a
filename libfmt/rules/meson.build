sources += files(
  'rules.c',
  'user_rules.c',
)
