libarchive = dependency('libarchive', version: '>=3.3', required: get_option('archives'))
yajl = dependency('yajl', version: '>=2.1', required: get_option('json'))
expat = dependency('expat', required: get_option('xml'))
# yajl's headers include each other as <yajl/...>, but its pkg-config file names the folder itself.
yajl_headers = []
if yajl.found() and not cc.has_header('yajl/yajl_parse.h', dependencies: yajl)
  yajl_headers = declare_dependency(compile_args: '-I' + yajl.get_variable(pkgconfig: 'includedir') / '..')
endif
library_deps = [
  dependency('threads'),
  cc.find_library('m'),
  dependency('libisal'),
  dependency('libzstd'),
  dependency('libpcre2-8'),
  dependency('libprotobuf-c'),
  dependency('yaml-0.1'),
  dependency('libxxhash', version: '>=0.8').partial_dependency(compile_args: true, includes: true),
  libarchive,
  yajl,
  expat,
]

# Each folder adds to `sources`, and formats add their names to `formats`.
sources = []
formats = []
subdir('core')
subdir('io')
subdir('rules')
subdir('model')
subdir('jfr')
subdir('events')
subdir('ops')
subdir('analysis')
subdir('formats')
subdir('render')
subdir('convert')
subdir('arrow')

format_list = ''
foreach name : formats
  format_list += 'FORMAT(@0@) '.format(name)
endforeach
features = []
foreach name, library : {'archives': libarchive, 'json': yajl, 'xml': expat}
  features += (library.found() ? '+' : '-') + name
endforeach
config = configure_file(
  output: 'build_config.h',
  configuration: {
    'PROF_VERSION': '"@0@"'.format(meson.project_version()),
    'PROF_FEATURES': '"@0@"'.format(' '.join(features)),
    'BUILT_IN_FORMATS': format_list,
    'HAVE_ARCHIVE': libarchive.found().to_int(),
    'HAVE_JSON': yajl.found().to_int(),
  },
)

public_headers = files('include/profformat.h', 'include/profformat_arrow.h')
public_includes = include_directories('include')
internal_includes = [public_includes, include_directories('.', '..')]

# Tests and fuzzers link this one, to reach what the others hide.
internal_library = static_library(
  'profformat-internal',
  sources,
  schema_sources,
  include_directories: internal_includes,
  dependencies: [library_deps, yajl_headers],
  gnu_symbol_visibility: 'hidden',
  # Link-time optimisation gains nothing here, and its objects would keep their symbols in the static library.
  c_args: cc.get_supported_arguments('-fno-lto'),
  pic: true,
)
internal_dep = declare_dependency(
  link_with: internal_library,
  include_directories: internal_includes,
  dependencies: library_deps,
)

# For the command and the Python module, which carry the library inside them, and see only the public header.
profformat_static_dep = declare_dependency(link_with: internal_library, include_directories: public_includes)

# A wheel has no library of its own.
if not get_option('python')
  subdir('install')
endif
