set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

add_library(harness STATIC Harness.cpp)
target_link_libraries(harness PUBLIC check llvm-analysis native-analysis fmt::fmt)

add_executable(engine-stress Stress.cpp)
target_link_libraries(engine-stress PRIVATE ${MIMALLOC} harness CLI11::CLI11 TBB::tbb)

add_executable(engine-scale Scale.cpp)
target_link_libraries(engine-scale PRIVATE harness)

add_unit_test(engine-tests
  SOURCES AlgebraTest.cpp AnswersTest.cpp SoundnessTest.cpp
  LIBRARIES harness)
target_compile_definitions(engine-tests PRIVATE SCEVTRACK_CASES="${PROJECT_SOURCE_DIR}/tests/cases")
