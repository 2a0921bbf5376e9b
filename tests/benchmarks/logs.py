"""Job logs of a given size, for timing how they are read."""

import itertools

SIZE = 5_000_000
_TIME = "2026-01-02T03:04:05.1234567Z "


def _log(lines, ending, size):
    printed = ["##[group]Run make test", "make test", "shell: bash", "##[endgroup]"]
    length = 0
    for line in lines:
        printed.append(line)
        if (length := length + len(_TIME + line) + 1) >= size:
            break
    printed += [*ending, "##[error]Process completed with exit code 1."]
    return "".join(f"{_TIME}{line}\n" for line in printed)


def typical(size=SIZE):
    """A build, then tests that pass but for one, in colour and with some warnings."""
    forms = [
        "[{0}/90000] Building CXX object src/CMakeFiles/lumen.dir/kernels/conv{0}.cpp.o",
        "tests/test_ops.py::TestOps::test_conv_{0}_float32 \x1b[32mPASSED\x1b[0m [0.01s] [ 50%]",
        "tests/test_ops.py::TestOps::test_view_{0} \x1b[33mSKIPPED\x1b[0m (needs a GPU) [ 50%]",
    ] * 6 + [
        "src/conv{0}.cpp:12:5: warning: unused variable ‘error’ in ‘f’ [-Wunused-variable]",
        "tests/test_ops.py::TestOps::test_errors_{0} \x1b[32mPASSED\x1b[0m [0.01s] [ 50%]",
    ]
    lines = (form.format(n) for n, form in enumerate(itertools.cycle(forms)))
    return _log(lines, ["FAILED tests/test_ops.py::TestOps::test_sum - assert 1 == 2"], size)
