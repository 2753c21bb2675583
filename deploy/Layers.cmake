# Fails the build if a folder includes what it must know nothing of. docs/architecture.md has the table.
#
#   cmake -DROOT=SOURCES -P Layers.cmake
set(llvm "llvm(-c)?/|proto/answers/LlvmTerms|worker/(adapter|scev)/|worker/check/([A-Z]|run/)")
set(sql "SQLiteCpp/|sqlite3|storage/(Query|Schema)")
set(grpc "grpc|scevtrack/v1/.*grpc|proto/wire/Channel")
set(protobuf "google/protobuf/|scevtrack/v1/|proto/wire/")

function(forbid folder pattern)
  file(GLOB_RECURSE files ${ROOT}/${folder}/*.h ${ROOT}/${folder}/*.cpp)
  foreach(file ${files})
    file(STRINGS ${file} lines REGEX "^#include [<\"](${pattern})")
    if(lines)
      message(SEND_ERROR "${file}: ${folder}/ may not ${lines}")
    endif()
  endforeach()
endfunction()

forbid(proto "${sql}|storage/|server/|worker/|clients/|tests/")
forbid(storage "${llvm}|${grpc}|server/|worker/|clients/|tests/")
forbid(server "${llvm}|${sql}|clients/|tests/")
forbid(worker "${sql}|storage/|server/|clients/|tests/")
forbid(worker/scev "${grpc}|${protobuf}|oneapi/|llvm/Analysis/ScalarEvolution|worker/([^s]|s[^c])")
forbid(clients "${llvm}|${sql}|storage/|tests/")
