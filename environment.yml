# What railyard is built with, for Linux systems other than Debian and Ubuntu. See docs/install.md.
name: railyard
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cxx-compiler
  - cmake >=3.23
  - ninja
  - ccache
  - pkg-config
  - nodejs >=18
  - cli11
  - cpp-expected
  - cpp-httplib
  - fmt
  - libiconv
  - minizip
  - nlohmann_json
  - nlopt
  - openssl >=3
  - pugixml
  - tbb-devel
  - xxhash
  - yaml-cpp
  - zlib
