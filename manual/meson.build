# The manual page and the completions take their flags from the command's --help, so it has to run here.
if not meson.can_run_host_binaries()
  warning('Cross build: the manual page and completions are left out')
  subdir_done()
endif

generate = [import('python').find_installation(), files('generate.py'), prof_convert, '@INPUT@', '@OUTPUT@']

foreach template, place : {
  'completion.bash': ['prof-convert', 'bash-completion/completions'],
  'completion.zsh': ['_prof-convert', 'zsh/site-functions'],
  'completion.fish': ['prof-convert.fish', 'fish/vendor_completions.d'],
}
  custom_target(
    input: template,
    output: place[0],
    command: generate,
    install: true,
    install_dir: get_option('datadir') / place[1],
  )
endforeach

scdoc = find_program('scdoc', required: get_option('man'))
if scdoc.found()
  custom_target(
    input: custom_target(input: 'prof-convert.scd', output: 'prof-convert.1.scd', command: generate),
    output: 'prof-convert.1',
    command: scdoc,
    feed: true,
    capture: true,
    install: true,
    install_dir: get_option('mandir') / 'man1',
  )
endif
