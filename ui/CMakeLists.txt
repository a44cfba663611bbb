set(CMAKE_AUTOMOC ON)
set(CMAKE_AUTOGEN_ORIGIN_DEPENDS OFF)  # moc need not wait for the engine.

# The models link only Qt Core, so none of them can include a widget.
file(GLOB model_sources CONFIGURE_DEPENDS model/*.cpp)
add_library(warpdial_models STATIC ${model_sources})
target_link_libraries(warpdial_models PUBLIC warpdial_debug Qt6::Core)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(REMOVE_ITEM sources ${model_sources})
add_library(warpdial_ui STATIC ${sources})
target_compile_definitions(warpdial_ui PUBLIC QCUSTOMPLOT_USE_LIBRARY)
target_link_libraries(warpdial_ui PUBLIC warpdial_models qcustomplot qscintilla Qt6::Widgets Qt6::PrintSupport Qt6::Svg)
target_precompile_headers(warpdial_ui PRIVATE <qcustomplot.h> ${common_headers} model/experiment_model.h)

# The window's time goes to Qt and to the engine. Optimising its own code further only makes the build longer.
foreach(target warpdial_models warpdial_ui)
  target_compile_options(${target} PRIVATE ${cold_options})
endforeach()

add_batch(warpdial_models FOLDERS model)
add_batch(warpdial_ui FOLDERS shell plot share)
add_batch(warpdial_ui FOLDERS source step)
add_batch(warpdial_ui FOLDERS start files)
add_batch(warpdial_ui FOLDERS controls window .)
# Views are edited most, so their batches are small.
add_batch(warpdial_ui FOLDERS views SIZE 12)
