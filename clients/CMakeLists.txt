file(GLOB_RECURSE sources CONFIGURE_DEPENDS cli/*.cpp)
list(FILTER sources EXCLUDE REGEX "/main.cpp$")
add_library(cli STATIC ${sources})
set_source_files_properties(cli/grammar/Grammar.cpp PROPERTIES
  COMPILE_DEFINITIONS SCEVTRACK_VERSION="${PROJECT_VERSION}")
set_source_files_properties(cli/reduce/Tools.cpp PROPERTIES COMPILE_DEFINITIONS
  "SCEVTRACK_LLVM_TOOLS=\"${LLVM_TOOLS_BINARY_DIR}\";SCEVTRACK_LLVM_VERSION=${LLVM_VERSION_MAJOR}")
target_link_libraries(cli PUBLIC server PRIVATE generator CLI11::CLI11 PkgConfig::archive TBB::tbb
                                                ZLIB::ZLIB)

add_executable(scevtrack cli/main.cpp)
target_link_libraries(scevtrack PRIVATE ${MIMALLOC} cli)
set_target_properties(scevtrack PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${SCEVTRACK_BIN_DIR})

install(TARGETS scevtrack DESTINATION bin COMPONENT service)

foreach(script bisect gate)
  configure_file(ci/${script}.sh ${SCEVTRACK_BIN_DIR}/scevtrack-${script} COPYONLY)
  install(PROGRAMS ${SCEVTRACK_BIN_DIR}/scevtrack-${script} DESTINATION bin COMPONENT service)
endforeach()
install(FILES ci/github.yml ci/gitlab.yml DESTINATION share/scevtrack/ci COMPONENT service)

add_subdirectory(python)
add_subdirectory(dashboard)
add_dependencies(scevtrack dashboard)
