# A conda compiler must get its environment's libraries, and not the system's.
string(FIND "${CMAKE_CXX_COMPILER}" "$ENV{CONDA_PREFIX}/" conda_at)
if(DEFINED ENV{CONDA_PREFIX} AND conda_at EQUAL 0)
  list(PREPEND CMAKE_PREFIX_PATH $ENV{CONDA_PREFIX})
  list(APPEND CMAKE_IGNORE_PREFIX_PATH / /usr /usr/local)
endif()

find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(Iconv REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(NLopt REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(pugixml REQUIRED)
find_package(TBB REQUIRED)
find_package(tl-expected REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(ZLIB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(minizip REQUIRED IMPORTED_TARGET minizip)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
# yaml-cpp gained its namespace in 0.8.
if(NOT TARGET yaml-cpp::yaml-cpp)
  add_library(yaml-cpp::yaml-cpp ALIAS yaml-cpp)
endif()

# From 12.2, fmt/core.h declares fmt::format only if asked to.
if(fmt_VERSION VERSION_GREATER_EQUAL 12)
  add_compile_definitions(FMT_DEPRECATED_HEAVY_CORE)
endif()

# Debian describes cpp-httplib to pkg-config, and conda-forge to CMake.
find_package(httplib QUIET COMPONENTS OpenSSL)
if(NOT TARGET httplib::httplib)
  pkg_check_modules(cpp_httplib REQUIRED IMPORTED_TARGET GLOBAL cpp-httplib)
  add_library(httplib::httplib ALIAS PkgConfig::cpp_httplib)
elseif(NOT HTTPLIB_IS_COMPILED)
  # As Debian's does: take gzip, and send a body without first waiting for `100 Continue`.
  target_compile_definitions(httplib::httplib INTERFACE CPPHTTPLIB_ZLIB_SUPPORT
                                                        CPPHTTPLIB_EXPECT_100_THRESHOLD=0)
  target_link_libraries(httplib::httplib INTERFACE ZLIB::ZLIB)
endif()
