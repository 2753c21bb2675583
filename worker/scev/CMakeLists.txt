file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/Plugin.cpp$")

# It holds its own copy of the printer, so that it is the only library to install.
add_library(scev STATIC ${sources} $<TARGET_OBJECTS:dag> $<TARGET_OBJECTS:answers>)
file(GLOB headers CONFIGURE_DEPENDS include/scevtrack/*.h)
target_sources(scev PUBLIC FILE_SET HEADERS BASE_DIRS include FILES ${headers})
target_compile_features(scev PUBLIC cxx_std_20)
target_link_libraries(scev PUBLIC $<BUILD_INTERFACE:llvm> $<BUILD_INTERFACE:PkgConfig::gmp>)
set_target_properties(scev PROPERTIES OUTPUT_NAME scevtrack-scev)

add_library(scevtrack-opt MODULE api/Plugin.cpp)
target_link_libraries(scevtrack-opt PRIVATE scev)
target_compile_definitions(scevtrack-opt PRIVATE SCEVTRACK_VERSION="${PROJECT_VERSION}")
set_target_properties(scevtrack-opt PROPERTIES
  PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

include(CMakePackageConfigHelpers)
configure_file(scevtrackConfig.cmake.in scevtrackConfig.cmake @ONLY)
write_basic_package_version_file(scevtrackConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(TARGETS scev scevtrack-opt EXPORT scevtrack
        ARCHIVE DESTINATION lib COMPONENT library
        LIBRARY DESTINATION lib COMPONENT library
        FILE_SET HEADERS DESTINATION include COMPONENT library)
install(EXPORT scevtrack NAMESPACE scevtrack:: FILE scevtrackTargets.cmake
        DESTINATION lib/cmake/scevtrack COMPONENT library)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/scevtrackConfig.cmake
              ${CMAKE_CURRENT_BINARY_DIR}/scevtrackConfigVersion.cmake
        DESTINATION lib/cmake/scevtrack COMPONENT library)
