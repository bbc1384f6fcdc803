# A wheel holds the module and the library side by side, and needs no other library but the C++ runtime.
# It cannot hold links, so the library's file has no version in its name.
set_property(TARGET treadle PROPERTY VERSION)
set_property(TARGET treadle PROPERTY SOVERSION)
set_target_properties(_core PROPERTIES INSTALL_RPATH $ORIGIN)
install(TARGETS _core treadle LIBRARY DESTINATION treadle)
install(FILES ${stub} DESTINATION treadle)
