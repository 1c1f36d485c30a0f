aclprof_module(analysis aclprof_format absl::function_ref)
