# In the order that `podsim devices` lists them. Each is devices/NAME.json.
set(devices v2 v3 v4 v5e v5p v6e tpu7x tpu8t tpu8i a100 h100 epyc_9654 m2_ultra ideal)
# Each is transformers/NAME.json.
set(transformers llama3_8b llama3_70b llama3_405b gpt3_175b mixtral_8x7b deepseek_v3
  qwen3_8b qwen3_32b qwen3_30b_a3b qwen3_235b_a22b gemma3_12b gemma3_27b llama4_scout
  llama4_maverick gpt_oss_20b gpt_oss_120b)
# Each is families/NAME.json.
set(families common dense experts recurrent refused)

# The files go into the program as C strings, so that it runs from any folder.
function(as_c_string file variable)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} hex HEX)
  string(REGEX REPLACE "(..)" "'\\\\x\\1'," characters ${hex})
  set(${variable} "(const char[]){${characters} 0}" PARENT_SCOPE)
endfunction()

foreach(folder devices transformers families)
  foreach(name IN LISTS ${folder})
    as_c_string(${folder}/${name}.json text)
    string(APPEND ${folder}_names "\"${name}\", ")
    string(APPEND ${folder}_texts "    ${text},\n")
  endforeach()
endforeach()
as_c_string(defaults.json defaults)
configure_file(built_in.c.in built_in.c @ONLY)

target_sources(podsim_models PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/built_in.c)
