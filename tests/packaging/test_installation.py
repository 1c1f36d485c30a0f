"""The build, installed and packaged. scripts/test-packages has the checks that compile it again."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

CONSUMER = Path(__file__).parent / "consumer"

# The parts of CANN's headers that could clash with ours, declared as CANN declares them.
CANN_HEADERS = {
    "acl.h": '#include "acl_base.h"\n#define THIS_IS_CANN 1\n',
    "acl_base.h": """
        #ifndef INC_EXTERNAL_ACL_ACL_BASE_H_
        #define INC_EXTERNAL_ACL_ACL_BASE_H_
        #include <stddef.h>
        #include <stdint.h>
        typedef void *aclrtStream;
        typedef int aclError;
        static const int ACL_SUCCESS = 0;
        static const int ACL_ERROR_NONE = 0;
        static const int ACL_ERROR_INVALID_PARAM = 100000;
        #endif
    """,
}


def run(*command, variables=None, **options):
    environment = os.environ | {name: str(value) for name, value in (variables or {}).items()}
    return subprocess.run(
        command, check=True, stdout=subprocess.PIPE, text=True, env=environment, **options
    ).stdout


def check_consumers(prefix, work):
    source = shutil.copytree(CONSUMER, work / "consumer")
    run("cmake", "-S", source, "-B", work / "build", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", work / "build")
    assert "fc 12500\n" in run(work / "build/timings")
    assert f"{prefix}/lib/libaclprof.so.1" in run("ldd", work / "build/timings")

    search = {"PKG_CONFIG_PATH": prefix / "lib/pkgconfig"}
    flags = run("pkg-config", "--cflags", "--libs", "aclprof", "aclsim", variables=search)
    run("cc", source / "timings.c", *flags.split(), "-o", work / "timings")
    assert "fc 12500\n" in run(work / "timings", variables={"LD_LIBRARY_PATH": prefix / "lib"})
    assert "1." in run(prefix / "bin/aclprof", "--version")


@pytest.fixture(scope="module")
def prefix(build, tmp_path_factory):
    """An installation that has been moved."""
    parent = tmp_path_factory.mktemp("installed")
    run("cmake", "--install", build, "--prefix", parent / "first")
    return (parent / "first").rename(parent / "moved")


def test_programs_find_the_installation(prefix, tmp_path):
    check_consumers(prefix, tmp_path)


def test_nothing_installed_points_into_the_checkout(root, build, prefix):
    programs = [*prefix.glob("lib/**/*.so"), prefix / "bin/aclprof"]
    others = (path for path in prefix.glob("lib/*/**/*") if path.is_file() and path not in programs)
    texts = [path.read_text() for path in others]
    texts += [run("readelf", "-d", path) for path in programs]
    assert len(texts) > 8
    assert not [text for text in texts if str(root) in text or str(build) in text]


def test_the_debian_package_works_and_names_its_dependencies(build, tmp_path):
    run("cpack", "--config", build / "CPackConfig.cmake", "-B", tmp_path, cwd=tmp_path)
    (package,) = tmp_path.glob("aclprof_*.deb")
    depends = set(re.findall(r"lib[\w+.-]+", run("dpkg-deb", "--field", package, "Depends")))
    assert {"libc6", "libstdc++6", "libzstd1", "libsqlite3-0"} <= depends
    run("dpkg-deb", "--extract", package, tmp_path / "root")
    check_consumers(tmp_path / "root/usr", tmp_path)


@pytest.mark.parametrize("cann_path_first", [True, False])
@pytest.mark.parametrize("cann_included_first", [True, False])
@pytest.mark.parametrize(
    "header, compiler",
    [
        ("acl_prof_ext.h", ("cc", "-xc", "-std=c99")),
        ("acl_prof.hpp", ("c++", "-xc++", "-std=c++17")),
    ],
)
def test_our_headers_go_with_canns(
    prefix, tmp_path, cann_path_first, cann_included_first, header, compiler
):
    (tmp_path / "acl").mkdir()
    for name, text in CANN_HEADERS.items():
        (tmp_path / "acl" / name).write_text(text)
    paths = [f"-I{tmp_path}", f"-I{prefix}/include"][:: 1 if cann_path_first else -1]
    headers = ["acl.h", header][:: 1 if cann_included_first else -1]
    source = "".join(f"#include <acl/{name}>\n" for name in headers)
    source += "int stopped(void) { return THIS_IS_CANN && aclprofStop(NULL) == ACL_SUCCESS; }\n"
    strict = ["-Wall", "-Wextra", "-Wpedantic", "-Werror", "-fsyntax-only"]
    run(*compiler, *strict, *paths, "-", input=source)


@pytest.mark.parametrize(
    "old, new, passes",
    [
        ("", "", True),
        ("size_t tensorCount;", "size_t tensorCount;\nint added;", True),
        ("ACL_AICORE_NONE = 0xFF", "ACL_AICORE_ADDED = 9, ACL_AICORE_NONE = 0xFF", True),
        ("uint32_t mixBlocks;", "uint32_t mixBlocks;\nuint64_t inserted;", False),
        ("const char* meaning;", "const char* meaning; int grown;", False),
        ("aclprofRangeStop(uint32_t", "aclprofRangeStop(uint64_t", False),
        ("ACL_STEP_END = 1", "ACL_STEP_END = 2", False),
        ("ACL_PROF_AICPU 0x0008ULL", "ACL_PROF_AICPU 0x0400ULL", False),
    ],
)
def test_the_abi_may_only_grow(root, build, tmp_path, old, new, passes):
    for part in ("include", "scripts", "abi"):
        shutil.copytree(root / part, tmp_path / part)
    headers = list(tmp_path.glob("include/acl/*.h"))
    assert any(old in header.read_text() for header in headers)
    for header in headers:
        header.write_text(header.read_text().replace(old, new))
    result = subprocess.run([tmp_path / "scripts/check-abi", build], capture_output=True, text=True)
    assert (result.returncode == 0, "breaks" in result.stderr) == (passes, not passes), result
