sources += files(
  'frame_rules.c',
  'java_patterns.c',
  'jfr_rules.c',
  'kind_rules.c',
  'name_rules.c',
  'rules.c',
  'secret_rules.c',
  'user_rules.c',
)
