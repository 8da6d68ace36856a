foreach name : ['convert', 'gc_pauses', 'hottest', 'sampler']
  executable(name, name + '.c', dependencies: profformat_dep, export_dynamic: name == 'sampler')
endforeach
