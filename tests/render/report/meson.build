foreach name : ['command', 'diff', 'gate', 'report']
  unit_tests += {'report_' + name: files(name + '.c', 'profiles.c')}
endforeach
