"""What aclprof adds to PyTorch and vLLM.

It needs only the standard library, so `aclprof run` can bring it into any Python from 3.9 on. It
never loads libaclprof.so, and never imports a framework.
"""
