find_program(PROTOC_C protoc-c)
if(NOT PROTOC_C)
  message(FATAL_ERROR "podsim needs protoc-c. On Debian, install protobuf-c-compiler or run ./dev build.")
endif()

add_custom_command(
  OUTPUT chakra.pb-c.c chakra.pb-c.h DEPENDS chakra.proto
  COMMAND ${PROTOC_C} --proto_path=${CMAKE_CURRENT_SOURCE_DIR} --c_out=. chakra.proto)
add_library(chakra_messages STATIC chakra.pb-c.c)
target_compile_options(chakra_messages PRIVATE -w)
set_target_properties(chakra_messages PROPERTIES C_VISIBILITY_PRESET hidden)
target_include_directories(chakra_messages SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(chakra_messages PUBLIC PkgConfig::ProtobufC)
