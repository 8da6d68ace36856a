foreach name : ['calls', 'describe']
  executable(name, name + '.c', dependencies: profformat_dep)
endforeach
