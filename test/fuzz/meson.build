executable('seeds', 'seeds.c', include_directories: '..', c_args: test_arguments, link_with: support, dependencies: [libpgen, cmocka])
foreach name : ['counts', 'elf', 'memory', 'names', 'perfdata']
  executable('fuzz_' + name, 'fuzz_@0@.c'.format(name), dependencies: libpgen, link_args: '-fsanitize=fuzzer')
endforeach
