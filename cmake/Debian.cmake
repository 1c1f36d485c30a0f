# `cpack` in the build folder makes one .deb, with the dependencies that its programs link.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The aclprof project")
string(CONCAT CPACK_PACKAGE_DESCRIPTION
       "The library, its headers, a simulated NPU to try it on, and the aclprof\n"
       "command, which reports on captures and exports them.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
# Opened on demand, for call stacks.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libunwind8)
include(CPack)
