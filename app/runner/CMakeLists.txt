add_executable(warpdial-runner main.cpp)
target_link_libraries(warpdial-runner PRIVATE warpdial_kernels)
target_link_options(warpdial-runner PRIVATE LINKER:--as-needed)
