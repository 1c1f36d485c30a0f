# The one export that is not neutral: it writes Ascend's own bytes.
aclprof_module(prof_export aclprof_input)
