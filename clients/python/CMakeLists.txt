# Puts the client and its generated stubs together in python/ of the build, which pip can install.
find_program(GRPC_PYTHON_PLUGIN grpc_python_plugin REQUIRED)
find_program(MYPY_PLUGIN protoc-gen-mypy REQUIRED)
set(folder ${PROJECT_BINARY_DIR}/python)
set(root ${PROJECT_SOURCE_DIR}/proto)
file(GLOB schema CONFIGURE_DEPENDS ${root}/scevtrack/v1/*.proto)
configure_file(pyproject.toml.in ${folder}/pyproject.toml)
configure_file(scevtrack/__init__.py ${folder}/scevtrack/__init__.py COPYONLY)
file(MAKE_DIRECTORY ${folder}/scevtrack/v1)
file(TOUCH ${folder}/scevtrack/py.typed ${folder}/scevtrack/v1/__init__.py)
add_custom_command(
  OUTPUT ${folder}/scevtrack/v1/api_pb2.py
  COMMAND protobuf::protoc -I ${root} --python_out=${folder} --mypy_out=quiet:${folder}
          --grpc_out=${folder} --plugin=protoc-gen-grpc=${GRPC_PYTHON_PLUGIN}
          --plugin=protoc-gen-mypy=${MYPY_PLUGIN} ${schema}
  DEPENDS ${schema})
add_custom_target(python-client ALL DEPENDS ${folder}/scevtrack/v1/api_pb2.py)
install(DIRECTORY ${folder}/scevtrack DESTINATION lib/python3/dist-packages COMPONENT service
        PATTERN __pycache__ EXCLUDE)
