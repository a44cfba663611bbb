add_executable(warpdial-runner main.cpp)
target_link_libraries(warpdial-runner PRIVATE warpdial_kernels)
