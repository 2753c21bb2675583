file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(server STATIC ${sources})
target_link_libraries(server PUBLIC answers channel meters storage
                             PRIVATE OpenSSL::SSL PkgConfig::httplib TBB::tbb)
