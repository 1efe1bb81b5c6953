set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE)
add_compile_options(
  -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wformat=2 -Wundef -Wvla
  -Wwrite-strings "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>"
  # Messages are cut to fit their buffers on purpose.
  $<$<C_COMPILER_ID:GNU>:-Wno-format-truncation>
  # Fused multiply-adds would make results depend on the processor.
  -ffp-contract=off
  # What is installed names neither tree. A debugger finds the sources from the checkout's root.
  "-ffile-prefix-map=${PROJECT_SOURCE_DIR}=." "-ffile-prefix-map=${PROJECT_BINARY_DIR}=.")

if(PODSIM_WERROR)
  add_compile_options(-Werror)
endif()

if(PODSIM_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()

if(PODSIM_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

# All the sources under the current folder.
function(podsim_sources variable)
  file(GLOB_RECURSE found CONFIGURE_DEPENDS *.c *.cpp)
  set(${variable} ${found} PARENT_SCOPE)
endfunction()
