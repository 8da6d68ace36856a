project(
  'profformat',
  'c',
  version: '0.2.0',
  license: 'Apache-2.0',
  meson_version: '>=0.61',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=release', 'optimization=2'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-D_FILE_OFFSET_BITS=64',
  cc.get_supported_arguments(
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wvla',
    '-Wno-unused-parameter',
    '-Wno-missing-field-initializers',
  ),
  language: 'c',
)
# Other CPUs would fuse a multiplication with an addition, and so round estimates differently.
if host_machine.cpu_family() != 'x86_64'
  add_project_arguments('-ffp-contract=off', language: 'c')
endif

subdir('schemas')
subdir('libfmt')
subdir('converters')
if get_option('python')
  subdir('python')
elif not meson.is_subproject()
  subdir('manual')
  subdir('examples')
  subdir('bench')
  subdir('tests')
  subdir('fuzz')
endif
