project(
  'pgen',
  'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 1.0',
  default_options: ['c_std=gnu17', 'buildtype=release', 'warning_level=2'],
)

cc = meson.get_compiler('c')
add_project_arguments('-D_GNU_SOURCE', '-D_FILE_OFFSET_BITS=64', '-DPGEN_VERSION="@0@"'.format(meson.project_version()), language: 'c')

if get_option('fuzz')
  add_project_arguments('-fsanitize=fuzzer-no-link', language: 'c')
endif

strict_warnings = cc.get_supported_arguments(
  '-Wconversion',
  '-Wformat=2',
  '-Wimplicit-fallthrough',
  '-Wmissing-prototypes',
  '-Wpointer-arith',
  '-Wshadow',
  '-Wstrict-prototypes',
  '-Wundef',
  '-Wvla',
  '-Wwrite-strings',
)

libraries = [
  cc.find_library('m'),
  cc.find_library('supc++'), # for its demangler
  dependency('threads'),
  dependency('libelf'),
  dependency('capstone', include_type: 'system'),
  dependency('libxxhash', include_type: 'system').partial_dependency(compile_args: true, includes: true),
  dependency('libzstd'),
  dependency('libdeflate'),
  dependency('libmd'),
  dependency('yaml-0.1'),
]
cc.has_header('dwarf.h', required: true) # libdw's, for its constants alone

subdir('src')
pgen = executable('pgen', 'src/main.c', dependencies: libpgen, c_args: strict_warnings, install: true)
subdir('test')

data = get_option('datadir')
install_man('share/pgen.1')
install_data('share/hot-cold.lds')
install_data('share/completions/pgen.bash', install_dir: data / 'bash-completion/completions', rename: 'pgen')
install_data('share/completions/_pgen', install_dir: data / 'zsh/site-functions')
install_data('share/completions/pgen.fish', install_dir: data / 'fish/vendor_completions.d')
install_data('README.md', 'CHANGELOG.md', 'LICENSE', install_dir: data / 'doc/pgen')
install_subdir('docs', install_dir: data / 'doc/pgen')
