find_package(GTest REQUIRED)

function(add_unit_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${test_SOURCES})
  target_link_libraries(${name} PRIVATE ${test_LIBRARIES} GTest::gtest_main)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST)
endfunction()

include(GoogleTest)
add_unit_test(service-tests
  SOURCES unit/BatchTest.cpp unit/CostRulesTest.cpp unit/FunctionDiffTest.cpp unit/JsonTest.cpp
          unit/MatchingTest.cpp unit/NeutralFormTest.cpp unit/StorageTest.cpp
  LIBRARIES server)

add_executable(llvm-baseline bench/LlvmBaseline.cpp)
target_link_libraries(llvm-baseline PRIVATE llvm)

add_subdirectory(engine)
add_subdirectory(fuzz)
