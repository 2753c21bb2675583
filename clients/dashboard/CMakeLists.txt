# Bundles the script with Debian's Chart.js and jsdiff. server/http/Page.cpp makes a page of it.
find_program(ESBUILD esbuild REQUIRED)
find_path(NODE_MODULES chart.js/package.json PATHS /usr/share/nodejs REQUIRED)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*)
set(folder ${SCEVTRACK_PRIVATE_DIR}/dashboard)
add_custom_command(
  OUTPUT ${folder}/main.js ${folder}/main.css
  COMMAND ${CMAKE_COMMAND} -E env NODE_PATH=${NODE_MODULES}
          ${ESBUILD} ${CMAKE_CURRENT_SOURCE_DIR}/src/main.ts --bundle --minify --target=es2020
          --log-level=warning --outdir=${folder}
  DEPENDS ${sources})
add_custom_target(dashboard ALL DEPENDS ${folder}/main.js ${folder}/main.css)
install(DIRECTORY ${folder} DESTINATION lib/scevtrack COMPONENT service)
