# The targets are always built, and replayed on their seeds; `scripts/fuzz` explores with them.
file(GLOB sources CONFIGURE_DEPENDS *_targets.cpp)
add_library(fuzz_targets STATIC fuzz_target.cpp ${sources})
target_link_libraries(fuzz_targets PUBLIC check ops emit report)

add_executable(seeds_test seeds_test.cpp)
target_link_libraries(seeds_test PRIVATE fuzz_targets GTest::gtest_main)
gtest_discover_tests(seeds_test WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} DISCOVERY_MODE PRE_TEST)

add_library(fuzzer_entry OBJECT fuzzer.cpp)
target_link_libraries(fuzzer_entry PUBLIC fuzz_targets)
if(RAILYARD_SANITIZERS MATCHES fuzzer-no-link)
  add_executable(fuzzer $<TARGET_OBJECTS:fuzzer_entry>)
  target_link_libraries(fuzzer PRIVATE fuzz_targets -fsanitize=fuzzer)
endif()
