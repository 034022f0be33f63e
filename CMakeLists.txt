cmake_minimum_required(VERSION 3.22)
project(railyard VERSION 0.1.0 LANGUAGES CXX)

option(RAILYARD_TESTS "Build the tests and benchmarks" OFF)
option(RAILYARD_WERROR "Treat compiler warnings as errors" OFF)
set(RAILYARD_SANITIZERS "" CACHE STRING "Value for -fsanitize=, such as address,undefined")

include(cmake/Compiler.cmake)
include(cmake/Layers.cmake)
include(cmake/Libraries.cmake)
include(cmake/Web.cmake)

if(RAILYARD_TESTS)
  enable_testing()
  find_package(GTest REQUIRED)
  find_package(rapidcheck REQUIRED)
  include(GoogleTest)
endif()

# The architecture: a layer can include only the layers that it USES, and theirs.
railyard_layer(base USES fmt::fmt tl::expected
               PRIVATE Iconv::Iconv nlohmann_json::nlohmann_json yaml-cpp::yaml-cpp ZLIB::ZLIB)
railyard_layer(http USES base PRIVATE httplib::httplib OpenSSL::SSL)
railyard_layer(readers USES base PRIVATE pugixml::pugixml)
railyard_layer(catalog USES readers EMBED data)
railyard_layer(workload USES catalog)
railyard_layer(cluster USES catalog)
railyard_layer(design USES workload cluster)
railyard_layer(sim USES design PRIVATE TBB::tbb)
railyard_layer(planner USES sim PRIVATE TBB::tbb NLopt::nlopt)
railyard_layer(emit USES design EMBED deploy)
railyard_layer(check USES planner)
railyard_layer(ops USES design http PRIVATE OpenSSL::Crypto
               PkgConfig::xxhash nlohmann_json::nlohmann_json)
railyard_layer(report USES sim)
railyard_embed_web(report)
railyard_layer(server USES http planner emit report PRIVATE PkgConfig::minizip EMBED examples)
railyard_layer(cli USES check ops server PRIVATE CLI11::CLI11 TBB::tbb EMBED reference)

# Without libxlsxwriter, `emit parts` writes its CSV files and no workbook.
find_library(XLSXWRITER_LIBRARY xlsxwriter)
find_path(XLSXWRITER_HEADERS xlsxwriter.h)
if(XLSXWRITER_LIBRARY AND XLSXWRITER_HEADERS)
  target_include_directories(emit PRIVATE ${XLSXWRITER_HEADERS})
  target_link_libraries(emit PRIVATE ${XLSXWRITER_LIBRARY})
  set_source_files_properties(src/emit/sheets/workbook.cpp PROPERTIES
                              COMPILE_DEFINITIONS RAILYARD_XLSX)
endif()

if(RAILYARD_SANITIZERS MATCHES thread)
  set_source_files_properties(src/sim/in_parallel.cpp PROPERTIES
                              COMPILE_DEFINITIONS RAILYARD_PLAIN_THREADS)
endif()

set_source_files_properties(src/base/version.cpp PROPERTIES
                            COMPILE_DEFINITIONS RAILYARD_VERSION="${PROJECT_VERSION}")

add_executable(railyard src/main.cpp)
target_link_libraries(railyard PRIVATE cli)
include(cmake/Install.cmake)

if(RAILYARD_TESTS)
  add_subdirectory(tests)
  add_subdirectory(bench)
  add_subdirectory(fuzz)
endif()
