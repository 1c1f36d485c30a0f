aclprof_module(capture aclprof_ascend PkgConfig::zstd)
