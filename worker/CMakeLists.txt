add_subdirectory(scev)

add_library(adapter STATIC adapter/Adapter.cpp adapter/Identities.cpp adapter/Obstacles.cpp
                           adapter/Preparation.cpp adapter/Reader.cpp adapter/Transcript.cpp)
target_link_libraries(adapter PUBLIC dag llvm)

add_library(llvm-analysis STATIC adapter/LlvmAnalysis.cpp)
target_link_libraries(llvm-analysis PUBLIC adapter)

add_library(native-analysis STATIC adapter/NativeAnalysis.cpp)
target_link_libraries(native-analysis PUBLIC adapter scev)

function(add_engine name entry_point analysis)
  add_library(engine-${name} MODULE ${entry_point})
  target_link_libraries(engine-${name} PRIVATE ${analysis})
  set_target_properties(engine-${name} PROPERTIES
    PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${SCEVTRACK_PRIVATE_DIR}/engines)
endfunction()
add_engine(llvm adapter/LlvmEngine.cpp llvm-analysis)
add_engine(native adapter/NativeEngine.cpp native-analysis)
target_compile_definitions(engine-native PRIVATE SCEVTRACK_VERSION="${PROJECT_VERSION}")

add_executable(scevtrack-worker Confinement.cpp Pipeline.cpp Watchdog.cpp main.cpp)
# mimalloc comes first, so that it replaces malloc for LLVM too.
target_link_libraries(scevtrack-worker PRIVATE ${MIMALLOC} channel TBB::tbb PkgConfig::seccomp
                                               ${CMAKE_DL_LIBS})
set_target_properties(scevtrack-worker PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${SCEVTRACK_PRIVATE_DIR})

add_library(check STATIC EXCLUDE_FROM_ALL
  check/Draft.cpp check/Evaluator.cpp check/Generator.cpp check/Interpreter.cpp check/Operations.cpp
  check/Oracle.cpp)
target_link_libraries(check PUBLIC adapter answers PRIVATE fmt::fmt)
