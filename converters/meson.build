# Loading a shared library takes a tenth of a millisecond, and converting a small recording only a few.
# The linker takes what it can from these archives, and then drops the shared libraries that are left unused.
archives = []
# As a shared library, libarchive brings a dozen more, and takes 3 ms to load. It comes before what it needs.
if get_option('static_command') and libarchive.found()
  folder = libarchive.get_variable(pkgconfig: 'libdir', default_value: get_option('prefix') / get_option('libdir'))
  needed = []
  foreach archive : ['archive', 'lzma', 'bz2', 'lz4', 'z', 'zstd', 'nettle']
    needed += cc.find_library(archive, static: true, dirs: folder, required: false)
  endforeach
  # What it needs depends on how it was built.
  program = '''#include <archive.h>
    int main(void) {
      struct archive *a = archive_read_new();
      return archive_read_support_format_tar(a) | archive_read_support_format_zip_streamable(a) |
             archive_read_support_filter_bzip2(a) | archive_read_support_filter_lz4(a);
    }'''
  if cc.links(program, dependencies: needed + libarchive, name: 'static libarchive')
    archives += needed
  endif
endif
foreach package, archive : {
  'libzstd': 'zstd',
  'libpcre2-8': 'pcre2-8',
  'libprotobuf-c': 'protobuf-c',
  'yaml-0.1': 'yaml',
  'yajl': 'yajl_s',
  'expat': 'expat',
}
  found = dependency(package, required: false)
  if get_option('static_command') and found.found()
    folder = found.get_variable(pkgconfig: 'libdir', default_value: get_option('prefix') / get_option('libdir'))
    archives += cc.find_library(archive, static: true, dirs: folder, required: false)
  endif
endforeach

command_sources = files('arguments.c', 'closing.c', 'closing_events.c', 'help.c', 'main.c', 'terminal.c')
prof_convert = executable(
  'prof-convert',
  command_sources,
  dependencies: archives + profformat_static_dep,
  build_by_default: not meson.is_subproject(),
  install: not meson.is_subproject(),
)
