# What is installed besides the programs, and the Debian package.
set(shared ${PROJECT_BINARY_DIR}/share/scevtrack)
configure_file(slurm/submit.sh ${SCEVTRACK_BIN_DIR}/scevtrack-slurm COPYONLY)
configure_file(slurm/worker.sbatch ${shared}/worker.sbatch COPYONLY)

add_custom_command(OUTPUT scevtrack.1.gz DEPENDS scevtrack package/manual.sh
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/manual.sh $<TARGET_FILE:scevtrack> scevtrack.1.gz)
add_custom_target(manual ALL DEPENDS scevtrack.1.gz)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME service)
install(PROGRAMS ${SCEVTRACK_BIN_DIR}/scevtrack-slurm DESTINATION bin)
install(PROGRAMS make-corpus.sh slurm/worker.sbatch DESTINATION share/scevtrack)
install(FILES corpus.list DESTINATION share/scevtrack)
install(DIRECTORY kubernetes DESTINATION share/scevtrack)
install(FILES systemd/scevtrack.service DESTINATION lib/systemd/system)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/scevtrack.1.gz DESTINATION share/man/man1)
install(FILES package/completion.bash DESTINATION share/bash-completion/completions RENAME scevtrack)
install(FILES ../LICENSE DESTINATION share/doc/scevtrack RENAME copyright)
# The notices of what is built into the programs, where the system has them.
foreach(package libabsl-dev libc-ares-dev libcli11-dev libgrpc-dev libprotobuf-dev libre2-dev
                libsqlitecpp-dev libutfcpp-dev node-chart.js node-diff)
  file(REAL_PATH /usr/share/doc/${package}/copyright notice)
  install(FILES ${notice} DESTINATION share/doc/scevtrack/notices RENAME ${package} OPTIONAL)
endforeach()
install(FILES ../README.md DESTINATION share/doc/scevtrack)
install(DIRECTORY ../docs DESTINATION share/doc/scevtrack)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The scevtrack developers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "tracks loop counts in LLVM IR from commit to commit")
set(CPACK_PACKAGE_DESCRIPTION "A scalar evolution engine, and a service that finds the loops that gained
or lost precision under it or under any build of LLVM.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "g++, binutils, llvm-22, git, valgrind, ca-certificates")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "clang-22, llvm-22-dev, slurm-client, xdg-utils")
include(CPack)
