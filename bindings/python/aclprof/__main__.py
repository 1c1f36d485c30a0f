"""The `aclprof` command, which lies inside the package, beside its library."""

import os
import signal
import sys

from ._library import PACKAGE


def main() -> None:
    if sys.argv[1:2] in (["sql"], ["fleet"]):
        from ._fleet import commands

        sys.exit(commands.main(sys.argv[1:]))
    # Python ignores these, and the command and whatever it runs would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(PACKAGE / "bin/aclprof", ["aclprof", *sys.argv[1:]])


if __name__ == "__main__":
    main()
