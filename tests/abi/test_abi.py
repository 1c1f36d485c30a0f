"""What the compiler, the linker and the loader see of libaclprof.so."""

import re
import subprocess

import pytest

STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror", "-fsyntax-only"]


def output(*command, **options):
    return subprocess.run(
        list(map(str, command)), check=True, stdout=subprocess.PIPE, text=True, **options
    ).stdout


def exported(build):
    symbols = output("nm", "-D", "--defined-only", build / "lib/libaclprof.so")
    return {line.split()[-1] for line in symbols.splitlines()}


def declared(header):
    text = re.sub(r"/\*.*?\*/|#.*?\n", "", header.read_text(), flags=re.DOTALL)
    return set(re.findall(r"MSVP_PROF_API[^;(]*?(\w+)\(", text))


def test_exports_exactly_the_listed_symbols(root, build):
    listed = set(re.findall(r"^ +(\w+);$", (root / "src/runtime/exports.map").read_text(), re.M))
    assert exported(build) == listed
    assert not [name for name in listed if name.startswith(("Msprof", "_Z"))]


def test_exports_every_function_that_a_header_declares(root, build):
    functions = set().union(*map(declared, (root / "include/acl").glob("*.h")))
    assert "aclprofGetOpDuration" in functions
    assert functions <= exported(build)


def test_links_neither_protobuf_nor_libunwind(build):
    libraries = output("ldd", build / "lib/libaclprof.so")
    assert "libzstd" in libraries
    assert not re.search("protobuf|libunwind", libraries)


def test_needs_no_static_thread_local_storage(build):
    dynamic = output("readelf", "-d", build / "lib/libaclprof.so")
    assert "libaclprof.so.1" in dynamic
    assert "STATIC_TLS" not in dynamic


@pytest.mark.parametrize("language", [("cc", "-xc", "-std=c99"), ("c++", "-xc++", "-std=c++11")])
def test_each_header_compiles_alone(root, language):
    for header in (root / "include/acl").glob("*.h"):
        source = f"#include <acl/{header.name}>\naclError success(void) {{ return ACL_SUCCESS; }}\n"
        output(*language, *STRICT, f"-I{root}/include", "-", input=source)


def test_current_structs_have_the_vendors_layout(root):
    checks = {
        "sizeof(aclprofTensor)": 48,
        "offsetof(aclprofTensor, shape)": 16,
        "sizeof(aclprofTensorInfo)": 48,
        "offsetof(aclprofTensorInfo, blockNums)": 28,
        "offsetof(aclprofTensorInfo, tensors)": 40,
        "sizeof(aclprofEventAttributes)": 16,
        "offsetof(aclprofEventAttributes, message)": 8,
        "sizeof(aclprofAicoreMetrics)": 4,
    }
    source = "#include <acl/acl_prof.h>\n"
    source += "".join(f"static_assert({what} == {value});\n" for what, value in checks.items())
    output("c++", "-xc++", "-std=c++17", *STRICT, f"-I{root}/include", "-", input=source)


def test_constants_equal_the_vendors(root, shared):
    header = (shared / "reference/acl_prof.h").read_text()
    constants = re.findall(r"^(?:#define|\s) *(ACL_\w+) +=? *(0x\w+|\d+)", header, re.M)
    assert len(constants) == 20
    source = "#include <acl/acl_prof.h>\n"
    source += "".join(f"static_assert({name} == {value});\n" for name, value in constants)
    output("c++", "-xc++", "-std=c++17", *STRICT, f"-I{root}/include", "-", input=source)


def test_a_client_of_the_vendors_header_links_and_runs(root, build, shared, tmp_path):
    source = root / "tests/abi/baseline_client.c"
    used = set(re.findall(r"\w+(?=\()", source.read_text()))
    assert declared(shared / "reference/acl_prof.h") <= used

    includes = [shared / "reference", root / "include/sim", root / "include/sim/acl"]
    libraries = [f"-L{build}/lib", f"-Wl,-rpath,{build}/lib", "-laclprof", "-laclsim"]
    output("cc", *(f"-I{path}" for path in includes), source, *libraries, "-o", tmp_path / "client")
    model = tmp_path / "model.pbtxt"
    model.write_text('task { name: "fc" tbe { type: "MatMul" duration_us: 12.5 } }')
    assert "fc,MatMul,12500" in output(tmp_path / "client", model, tmp_path).splitlines()
    assert re.search(r"\bfc\b", output(build / "bin/aclprof", "report", tmp_path))
