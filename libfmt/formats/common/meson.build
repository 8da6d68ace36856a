sources += files('calls.c', 'decimal.c', 'java.c', 'json_string.c', 'polls.c', 'text.c', 'tree.c')

# A format that is JSON is built `if yajl.found()`.
yajl = dependency('yajl', version: '>=2.1', required: get_option('json'))
library_deps += yajl
if yajl.found()
  sources += files('json.c', 'json_tokens.c')
endif
