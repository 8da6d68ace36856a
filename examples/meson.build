# musl has no backtrace().
foreach name : ['convert', 'gc_pauses', 'hottest'] + (cc.has_header('execinfo.h') ? ['sampler'] : [])
  executable(name, name + '.c', dependencies: profformat_dep, export_dynamic: name == 'sampler')
endforeach
