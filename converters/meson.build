# Loading a shared library takes a tenth of a millisecond, and converting a small recording only a few.
# The linker takes what it can from these archives, and then drops the shared libraries that are left unused.
archives = []
foreach package, archive : {
  'libzstd': 'zstd',
  'libpcre2-8': 'pcre2-8',
  'libprotobuf-c': 'protobuf-c',
  'yaml-0.1': 'yaml',
  'liblz4': 'lz4',
  'yajl': 'yajl_s',
  'expat': 'expat',
}
  found = dependency(package, required: false)
  if get_option('static_command') and found.found()
    folder = found.get_variable(pkgconfig: 'libdir', default_value: get_option('prefix') / get_option('libdir'))
    archives += cc.find_library(archive, static: true, dirs: folder, required: false)
  endif
endforeach

prof_convert = executable(
  'prof-convert',
  files('arguments.c', 'closing.c', 'help.c', 'main.c', 'terminal.c'),
  dependencies: archives + profformat_static_dep,
  build_by_default: not meson.is_subproject(),
  install: not meson.is_subproject(),
)
