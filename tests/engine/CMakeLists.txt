set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

add_library(harness STATIC Editor.cpp FlowEditor.cpp Harness.cpp Model.cpp)
target_link_libraries(harness PUBLIC answers check generator llvm-analysis native-analysis fmt::fmt)

add_executable(engine-stress Stress.cpp)
target_link_libraries(engine-stress PRIVATE ${MIMALLOC} harness CLI11::CLI11 TBB::tbb)

add_executable(engine-scale Scale.cpp)
target_link_libraries(engine-scale PRIVATE harness)

add_executable(bench-forgetting ../bench/Forgetting.cpp)
target_link_libraries(bench-forgetting PRIVATE ${MIMALLOC} harness)

add_unit_test(engine-tests
  SOURCES AlgebraTest.cpp AnswersTest.cpp ExpanderTest.cpp FamiliesTest.cpp HypothesisTest.cpp InvalidationTest.cpp
          SoundnessTest.cpp
  LIBRARIES harness)
target_compile_definitions(engine-tests PRIVATE SCEVTRACK_CASES="${PROJECT_SOURCE_DIR}/tests/cases")

# The model test again, with the engine under AddressSanitizer and with its assertions on.
get_target_property(engine_sources scev SOURCES)
add_executable(engine-stress-asan Stress.cpp ${engine_sources})
# Under a sanitizer, GCC sees unset fields in LLVM's maps.
target_compile_options(engine-stress-asan PRIVATE -O1 -UNDEBUG -fsanitize=address
                                                  -Wno-maybe-uninitialized)
target_link_options(engine-stress-asan PRIVATE -fsanitize=address)
target_link_libraries(engine-stress-asan PRIVATE harness CLI11::CLI11 TBB::tbb)
set_target_properties(engine-stress-asan PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
add_test(NAME Invalidation.UnderAddressSanitizer
         COMMAND engine-stress-asan --generate 1000 --seed 100000 --edits 25)

add_test(NAME Plugin.Lit
         COMMAND ${LLVM_TOOLS_BINARY_DIR}/lit -v ${PROJECT_SOURCE_DIR}/tests/lit
                 -Dbuild=${PROJECT_BINARY_DIR} -Dtools=${LLVM_TOOLS_BINARY_DIR}
                 -Dpreload=${SANITIZER_RUNTIME})

# Tells the linter how the example compiles. test_library.py builds it, against an installed copy.
add_library(example OBJECT EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/examples/check-counts/CheckCounts.cpp)
target_link_libraries(example PRIVATE scev)
