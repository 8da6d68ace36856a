lz4 = dependency('liblz4', required: get_option('lz4'))
zip = dependency('libzip', required: get_option('zip'))
library_deps = [
  dependency('threads'),
  dependency('libisal'),
  dependency('libzstd'),
  dependency('libpcre2-8'),
  dependency('libprotobuf-c'),
  dependency('yaml-0.1'),
  dependency('libxxhash', version: '>=0.8').partial_dependency(compile_args: true, includes: true),
  lz4,
  zip,
]

# Each folder adds to `sources`, and formats add their names to `formats`.
sources = []
formats = []
subdir('core')
subdir('io')
subdir('model')
subdir('formats')
subdir('ops')

format_list = ''
foreach name : formats
  format_list += 'FORMAT(@0@) '.format(name)
endforeach
config = configure_file(
  output: 'build_config.h',
  configuration: {
    'PROF_VERSION': '"@0@"'.format(meson.project_version()),
    'BUILT_IN_FORMATS': format_list,
    'HAVE_LZ4': lz4.found().to_int(),
    'HAVE_ZIP': zip.found().to_int(),
  },
)

public_includes = include_directories('include')
internal_includes = [public_includes, include_directories('.', '..')]

# Tests and fuzzers link this one, to reach what the others hide.
internal_library = static_library(
  'profformat-internal',
  sources,
  schema_sources,
  include_directories: internal_includes,
  dependencies: library_deps,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)
internal_dep = declare_dependency(
  link_with: internal_library,
  include_directories: internal_includes,
  dependencies: library_deps,
)

shared = shared_library(
  'profformat',
  link_whole: internal_library,
  dependencies: library_deps,
  version: meson.project_version(),
  install: true,
)
profformat_static_dep = declare_dependency(link_with: internal_library, include_directories: public_includes)
