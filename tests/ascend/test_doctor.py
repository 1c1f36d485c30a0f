import re
import subprocess

import pytest


@pytest.fixture
def doctor(build, installation):
    def run(cann, *arguments, problems=(), command=build / "bin/aclprof", **variables):
        result = subprocess.run(
            [command, "doctor", *arguments],
            env=installation(cann, **variables),
            capture_output=True,
            text=True,
            timeout=60,
        )
        marked = "\n".join(re.findall(r"^!.*", result.stdout, re.MULTILINE))
        assert result.returncode == bool(marked) == bool(problems), result.stdout + result.stderr
        assert all(problem in marked for problem in problems), marked
        return result.stdout

    return run


def test_without_a_driver_it_tests_the_host(doctor):
    text = doctor(None)
    assert "there is no Ascend driver" in text and text.endswith("No NPU was tested.\n")
    assert re.search(r"host only\n +host mark +read back", text)


def test_it_describes_an_installation_and_tests_its_device(doctor, build, cann):
    text = doctor(cann, "--device", "1", ACLSIM_CHIP="310P", ACLSIM_DEVICES=2)
    assert f"{build}/tests/standins/{cann}/libprofapi.so" in text
    assert f"as in {cann}" in text
    assert "0x072418" in text
    assert text.count("(id 4): 8 cube") == text.count("43 44 45 47") == text.count("38.400") == 2
    assert "10 of 10 copies" in text


def test_the_simulator_is_called_that(doctor):
    text = doctor(None, "--simulator")
    assert "on simulated device 0" in text
    assert "10 of 10 copies" in text


@pytest.mark.parametrize(
    ("flavour", "variables", "problem"),
    [
        ("missing_symbol", {}, "lacks prof_channel_poll"),
        ("9", {"ACLSIM_FAULTS": "unknown_chip"}, "unknown chip id 9"),
        ("9", {"ACLSIM_FAULTS": "held_channel"}, "another process is profiling"),
        ("9", {"ACLSIM_FAULTS": "unknown_records"}, "does not decode"),
        ("8.5", {"PROFILING_MODE": "true"}, "CANN's own profiler is on"),
    ],
)
def test_it_marks_what_is_wrong(doctor, flavour, variables, problem):
    doctor(flavour, problems=[problem], **variables)


def test_it_says_whose_start_a_program_gets(doctor, build, root):
    programs = build / "tests"
    assert re.search(r"program +\S+/libaclprof\.so\.1\n", doctor("9", programs / "ascend_client"))
    doctor("9", programs / "ascend_client_misordered", problems=["libmsprofiler.so; link"])
    assert "does not refer to it" in doctor("9", programs / "ascend_client_late")
    doctor("9", root / "LICENSE", problems=["dynamically linked"])


def test_the_command_works_without_the_library(doctor, build, tmp_path):
    alone = tmp_path / "aclprof"
    alone.write_bytes((build / "bin/aclprof").read_bytes())
    alone.chmod(0o755)
    assert "Ascend910B" in doctor("9", command=alone, problems=["libaclprof.so.1"])


def test_a_program_that_is_not_there_is_a_problem(build):
    result = subprocess.run([build / "bin/aclprof", "doctor", "./absent"], capture_output=True)
    assert result.returncode != 0
    assert b"./absent" in result.stdout + result.stderr
