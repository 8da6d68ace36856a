foreach name : ['diff', 'gate', 'report']
  unit_tests += {'report_' + name: files(name + '.c', 'profiles.c')}
endforeach
