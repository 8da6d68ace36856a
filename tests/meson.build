cmocka = dependency('cmocka', required: get_option('tests'))
if not cmocka.found()
  subdir_done()
endif

test_deps = [cmocka, internal_dep]
support = static_library('support', 'support.c', dependencies: test_deps)
test_dep = declare_dependency(link_with: support, include_directories: '.', dependencies: test_deps)
test_env = {'PROF_CONVERT': prof_convert.full_path()}

# Each folder adds to `unit_tests`: a name, and the program's sources.
unit_tests = {}
foreach folder : ['core', 'io', 'rules', 'ops', 'formats', 'events', 'render', 'convert', 'arrow', 'api']
  subdir(folder)
endforeach
if cc.has_function('__libc_malloc')
  subdir('faults')
else
  warning('The tests in tests/faults are left out, since they need Linux with glibc')
endif

foreach name, test_sources : unit_tests
  test(
    name,
    executable('test-' + name, test_sources, dependencies: test_dep),
    workdir: meson.project_source_root(),
    env: test_env,
    depends: prof_convert,
    timeout: 300,
  )
endforeach

test('structure', embed[0], args: files('structure.py'), workdir: meson.project_source_root())
