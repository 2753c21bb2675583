set(generated ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})
file(GLOB schema CONFIGURE_DEPENDS scevtrack/v1/*.proto)

# Adds a library of the NAME${suffix}.cc files that protoc's ${flag} makes of each NAME.proto.
function(add_generated_library target flag suffix)
  foreach(name ${ARGN})
    set(stem ${generated}/scevtrack/v1/${name}${suffix})
    add_custom_command(
      OUTPUT ${stem}.cc ${stem}.h
      COMMAND protobuf::protoc -I ${CMAKE_CURRENT_SOURCE_DIR} ${flag}=${generated}
              --plugin=protoc-gen-grpc=${GRPC_CPP_PLUGIN} scevtrack/v1/${name}.proto
      DEPENDS ${schema})
    list(APPEND sources ${stem}.cc)
  endforeach()
  add_library(${target} STATIC ${sources})
  set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF UNITY_BUILD OFF)
  add_custom_target(${target}-code DEPENDS ${sources})
  add_dependencies(${target} ${target}-code)
  target_include_directories(${target} SYSTEM PUBLIC ${generated})
endfunction()

add_generated_library(messages --cpp_out .pb
  access api check comparison details engine history operations packed results runs worker)
target_link_libraries(messages PUBLIC protobuf::libprotobuf)

add_generated_library(stubs --grpc_out .grpc.pb api operations worker)
target_link_libraries(stubs PUBLIC messages grpc)

# The part of the neutral form that engines build.
add_library(dag STATIC answers/Dag.cpp)

add_library(answers STATIC answers/Claims.cpp answers/Hash.cpp answers/Integers.cpp answers/Printer.cpp)
target_link_libraries(answers PUBLIC dag PkgConfig::gmp)

add_library(wire STATIC wire/Bytes.cpp wire/Commands.cpp wire/Json.cpp wire/Packing.cpp
                        wire/Totals.cpp)
target_link_libraries(wire PUBLIC dag messages fmt::fmt grpc TBB::tbb
                           PRIVATE OpenSSL::Crypto PkgConfig::zstd)

add_library(channel STATIC wire/Channel.cpp)
target_link_libraries(channel PUBLIC stubs wire)
