find_package(GTest REQUIRED)

function(add_unit_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${test_SOURCES})
  target_link_libraries(${name} PRIVATE ${test_LIBRARIES} GTest::gtest_main)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST)
endfunction()

include(GoogleTest)
add_unit_test(service-tests
  SOURCES unit/BatchTest.cpp unit/FunctionDiffTest.cpp unit/NeutralFormTest.cpp unit/StorageTest.cpp
  LIBRARIES server)

add_executable(llvm-baseline bench/LlvmBaseline.cpp)
target_link_libraries(llvm-baseline PRIVATE llvm)

add_library(harness STATIC engine/Harness.cpp)
target_link_libraries(harness PUBLIC check llvm-analysis native-analysis fmt::fmt)

add_executable(engine-stress engine/Stress.cpp)
target_link_libraries(engine-stress PRIVATE ${MIMALLOC} harness CLI11::CLI11 TBB::tbb)

add_executable(engine-scale engine/Scale.cpp)
target_link_libraries(engine-scale PRIVATE harness)

add_unit_test(engine-tests
  SOURCES engine/AlgebraTest.cpp engine/AnswersTest.cpp engine/SoundnessTest.cpp
  LIBRARIES harness)
target_compile_definitions(engine-tests PRIVATE SCEVTRACK_CASES="${CMAKE_CURRENT_SOURCE_DIR}/cases")
