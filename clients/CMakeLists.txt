add_executable(scevtrack
  cli/Client.cpp cli/CommandLine.cpp cli/Home.cpp cli/Interrupt.cpp cli/main.cpp
  cli/commands/Analyze.cpp cli/commands/Compare.cpp cli/commands/Corpus.cpp cli/commands/Engines.cpp
  cli/commands/History.cpp cli/commands/Report.cpp cli/commands/Run.cpp cli/commands/Serve.cpp
  cli/commands/StoredRuns.cpp cli/commands/Submission.cpp
  cli/input/CompileCommands.cpp cli/input/Discovery.cpp cli/input/Git.cpp cli/input/Unpacking.cpp
  cli/output/Answers.cpp cli/output/Comparison.cpp cli/output/Cost.cpp cli/output/Progress.cpp
  cli/output/Text.cpp)
set_source_files_properties(cli/CommandLine.cpp PROPERTIES
  COMPILE_DEFINITIONS SCEVTRACK_VERSION="${PROJECT_VERSION}")
target_link_libraries(scevtrack PRIVATE ${MIMALLOC} server CLI11::CLI11 PkgConfig::archive TBB::tbb
                                        ZLIB::ZLIB)
set_target_properties(scevtrack PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${SCEVTRACK_BIN_DIR})

configure_file(ci/bisect.sh ${SCEVTRACK_BIN_DIR}/scevtrack-bisect COPYONLY)
install(TARGETS scevtrack DESTINATION bin COMPONENT service)
install(PROGRAMS ${SCEVTRACK_BIN_DIR}/scevtrack-bisect DESTINATION bin COMPONENT service)
