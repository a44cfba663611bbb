

find_library(qscintilla NAMES qscintilla2_qt6 REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(warpdial_ui STATIC ${sources})
target_compile_definitions(warpdial_ui PUBLIC QCUSTOMPLOT_USE_LIBRARY)
target_link_libraries(warpdial_ui PUBLIC warpdial_engine QCustomPlotQt6::QCustomPlotQt6 Qt6::Widgets Qt6::Svg ${qscintilla})
target_precompile_headers(warpdial_ui PRIVATE <qcustomplot.h> ${common_headers})
