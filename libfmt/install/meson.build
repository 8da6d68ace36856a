# The two libraries that programs link, and the files by which their builds find them.
is_static = get_option('default_library') == 'static'
is_apple = host_machine.system() == 'darwin'
# A subproject installs only what its parent needs at run time.
install_all = not meson.is_subproject()

# Only the public calls are visible in any case. The script gives each one a version, where the linker has those.
exports = meson.current_source_dir() / '..' / 'exports.map'
version_script = '-Wl,--version-script=' + exports
has_versions = not is_apple and cc.links('', args: ['-shared', version_script], name: 'version scripts')
shared = shared_library(
  'profformat',
  link_whole: internal_library,
  dependencies: library_deps,
  link_args: has_versions ? version_script : [],
  link_depends: exports,
  version: meson.project_version(),
  soversion: 0,
  build_by_default: install_all,
  install: install_all or not is_static,
)

# Hidden symbols in an archive still clash with a program's own, unless it is one object in which they are local.
# Apple's linker makes them local as it joins the objects. Elsewhere that is a second step.
all_objects = is_apple ? ['-Wl,-all_load', '@INPUT@'] : ['-Wl,--whole-archive', '@INPUT@', '-Wl,--no-whole-archive']
target_flags = []
foreach flag : get_option('c_link_args')
  if flag.startswith('-m') or flag.startswith('--target=') or flag in ['-arch', 'arm64', 'x86_64']
    target_flags += flag
  endif
endforeach
one_object = custom_target(
  input: internal_library,
  output: 'joined.o',
  command: [cc.cmd_array(), target_flags, '-r', '-nostdlib', '-o', '@OUTPUT@', all_objects],
)
if not is_apple
  one_object = custom_target(
    input: one_object,
    output: 'profformat.o',
    command: [find_program('objcopy', 'llvm-objcopy'), '--localize-hidden', '@INPUT@', '@OUTPUT@'],
  )
endif
static = static_library(
  'profformat',
  one_object,
  dependencies: library_deps,
  build_by_default: install_all,
  install: install_all,
)

profformat_dep = declare_dependency(link_with: is_static ? static : shared, include_directories: public_includes)
meson.override_dependency('profformat', profformat_dep)

if not install_all
  subdir_done()
endif

install_headers(public_headers)
import('pkgconfig').generate(
  shared,
  libraries_private: library_deps,
  description: 'Reads and writes profiles through one sample model',
)

linked_packages = []
foreach dep : library_deps
  if dep.found() and dep.type_name() == 'pkgconfig'
    linked_packages += dep.name()
  endif
endforeach
cmake_folder = get_option('libdir') / 'cmake' / 'profformat'
foreach name : ['profformat-config.cmake', 'profformat-config-version.cmake']
  configure_file(
    input: name + '.in',
    output: name,
    format: 'cmake@',
    configuration: {
      'VERSION': meson.project_version(),
      'CONFIG_DIR': get_option('prefix') / cmake_folder,
      'INCLUDE_DIR': get_option('prefix') / get_option('includedir'),
      'PACKAGES': ' '.join(linked_packages),
    },
    install_dir: cmake_folder,
  )
endforeach
