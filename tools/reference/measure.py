"""Runs a command and writes its resource usage, which Node cannot read for a child process.

Usage: measure.py RESULT_FILE COMMAND...
"""

import json
import os
import sys
import time

if __name__ == "__main__":
    result_file, *command = sys.argv[1:]
    started = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawnp(command[0], command, os.environ), 0)
    cost = {
        "seconds": time.perf_counter() - started,
        "cpuSeconds": usage.ru_utime + usage.ru_stime,
        "megabytes": usage.ru_maxrss / 1024,
    }
    with open(result_file, "w") as file:
        json.dump(cost, file)
    sys.exit(os.waitstatus_to_exitcode(status))
