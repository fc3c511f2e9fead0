"""Run a command, and print its seconds and its peak resident megabytes.

Linux starts a child's peak at its parent's, so the parent must be a small process like this one.
"""

import os
import sys
import time

quiet = (os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)
start = time.perf_counter()
child = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=[quiet])
_, status, usage = os.wait4(child, 0)
print([time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6])
sys.exit(os.waitstatus_to_exitcode(status))
