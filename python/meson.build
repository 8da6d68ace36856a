# The stable ABI of the oldest Python that we support, so that one wheel serves them all.
if meson.version().version_compare('>=1.3')
  python = import('python').find_installation(pure: false)
  python.extension_module(
    '_native',
    'call.c',
    'diagnosis.c',
    'module.c',
    dependencies: profformat_static_dep,
    # Only the module's entry is exported, so that no other copy of these libraries in the process can clash.
    link_args: cc.get_supported_link_arguments('-Wl,--exclude-libs,ALL'),
    limited_api: '3.10',
    subdir: 'profformat',
    install: true,
  )
  python.install_sources(
    'profformat/__init__.py',
    'profformat/_arguments.py',
    'profformat/_diagnosis.py',
    'profformat/_errors.py',
    'profformat/_native.pyi',
    'profformat/_profile.py',
    'profformat/_session.py',
    'profformat/_table.py',
    'profformat/py.typed',
    subdir: 'profformat',
  )
else
  error('The Python package needs meson 1.3 or later, which pip installs by itself')
endif
