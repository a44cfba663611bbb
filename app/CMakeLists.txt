find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(warpdial ${sources})
target_link_libraries(warpdial PRIVATE warpdial_ui warpdial_kernels CLI11::CLI11)
set_source_files_properties(options.cpp PROPERTIES COMPILE_DEFINITIONS "WARPDIAL_VERSION=\"${PROJECT_VERSION}\"")

add_executable(warpdial-runner runner/main.cpp)
target_link_libraries(warpdial-runner PRIVATE warpdial_kernels)
