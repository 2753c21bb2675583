add_subdirectory(scev)

add_library(adapter STATIC
  adapter/Abridging.cpp adapter/Identities.cpp adapter/Listing.cpp adapter/MeteredPasses.cpp
  adapter/Names.cpp adapter/Obstacles.cpp adapter/Preparation.cpp adapter/Reader.cpp
  adapter/Shapes.cpp adapter/Transcript.cpp adapter/Trimming.cpp)
# LLVM tells types apart by the addresses of symbols, which must therefore be its own.
set_source_files_properties(adapter/MeteredPasses.cpp PROPERTIES COMPILE_OPTIONS -fvisibility=default)
target_link_libraries(adapter PUBLIC dag llvm)

add_library(llvm-analysis STATIC adapter/LlvmAnalysis.cpp)
target_link_libraries(llvm-analysis PUBLIC adapter)

add_library(native-analysis STATIC adapter/NativeAnalysis.cpp)
target_link_libraries(native-analysis PUBLIC adapter scev)

add_library(engine OBJECT adapter/Adapter.cpp)
target_link_libraries(engine PUBLIC check)

function(add_engine name entry_point analysis)
  add_library(engine-${name} MODULE ${entry_point})
  target_link_libraries(engine-${name} PRIVATE engine ${analysis})
  set_target_properties(engine-${name} PROPERTIES
    PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${SCEVTRACK_PRIVATE_DIR}/engines
    INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS engine-${name} DESTINATION lib/scevtrack/engines COMPONENT service)
endfunction()
add_engine(llvm adapter/LlvmEngine.cpp llvm-analysis)
add_engine(native adapter/NativeEngine.cpp native-analysis)
target_compile_definitions(engine-native PRIVATE SCEVTRACK_VERSION="${PROJECT_VERSION}")

# `scevtrack engine add` compiles these sources against another LLVM.
file(GLOB adapter_sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
     adapter/* check/*.h check/*.cpp check/run/*)
list(FILTER adapter_sources EXCLUDE REGEX "/Native")
set(neutral_form Answers.h Dag.cpp Dag.h Findings.h Hash.h LlvmTerms.h)
list(TRANSFORM neutral_form PREPEND proto/answers/)
foreach(source ${adapter_sources} ${neutral_form})
  set(copy ${SCEVTRACK_PRIVATE_DIR}/adapter/${source})
  add_custom_command(OUTPUT ${copy} DEPENDS ${PROJECT_SOURCE_DIR}/${source}
    COMMAND ${CMAKE_COMMAND} -E copy ${PROJECT_SOURCE_DIR}/${source} ${copy})
  list(APPEND adapter_copies ${copy})
endforeach()
add_custom_target(adapter-sources DEPENDS ${adapter_copies})
add_dependencies(engine-llvm adapter-sources)
install(DIRECTORY ${SCEVTRACK_PRIVATE_DIR}/adapter DESTINATION lib/scevtrack COMPONENT service)

add_library(host STATIC host/EngineBuild.cpp host/Engines.cpp host/Files.cpp host/Installation.cpp
                        host/LlvmConfig.cpp host/ModuleCache.cpp host/Process.cpp host/WorkerProcess.cpp)
target_link_libraries(host PUBLIC channel)

add_library(meters STATIC meters/Callgrind.cpp meters/Counter.cpp meters/Meter.cpp)
target_link_libraries(meters PUBLIC host)

add_library(worker OBJECT Confinement.cpp Findings.cpp Inbox.cpp Link.cpp Pipeline.cpp
                          Sharing.cpp TaskRunner.cpp Watchdog.cpp main.cpp)
target_link_libraries(worker PUBLIC answers meters TBB::tbb PkgConfig::seccomp ${CMAKE_DL_LIBS})

function(add_worker name heap)
  add_executable(${name} ${heap})
  target_link_libraries(${name} PRIVATE ${ARGN} worker)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${SCEVTRACK_PRIVATE_DIR})
  install(TARGETS ${name} DESTINATION lib/scevtrack COMPONENT service)
endfunction()
# mimalloc comes first, so that it replaces malloc for LLVM too.
add_worker(scevtrack-worker FastHeap.cpp ${MIMALLOC})
add_worker(scevtrack-callgrind-worker RepeatableHeap.cpp)
add_dependencies(scevtrack-worker scevtrack-callgrind-worker)

add_subdirectory(check)
