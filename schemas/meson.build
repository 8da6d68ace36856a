embed = [import('python').find_installation(), files('embed.py')]
# Newer releases of protobuf-c have only a plugin for protoc.
protoc = [find_program('protoc-c', 'protoc'), '--proto_path', meson.current_source_dir()]
protoc += ['--c_out', '@OUTDIR@', '@PLAINNAME@']

schema_sources = [
  custom_target(
    output: 'built_in_rules.h',
    input: ['kinds.yaml', 'jfr-events.yaml', 'names.yaml'],
    command: [embed, 'built_in_rules', '@OUTPUT@', '@INPUT@'],
  ),
  custom_target(
    output: 'built_in_frames.h',
    input: ['idle.yaml', 'library.yaml'],
    command: [embed, 'built_in_frames', '@OUTPUT@', '@INPUT@'],
  ),
  custom_target(
    output: 'built_in_secrets.h',
    input: 'secrets.yaml',
    command: [embed, 'built_in_secrets', '@OUTPUT@', '@INPUT@'],
  ),
]
foreach name : ['profile', 'otlp']
  schema_sources += custom_target(output: [name + '.pb-c.c', name + '.pb-c.h'], input: name + '.proto', command: protoc)
endforeach
