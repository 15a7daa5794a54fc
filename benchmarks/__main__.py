"""Run the named benchmarks, or all of those that measure speed, each in a process of its own."""

import os
import subprocess
import sys
from pathlib import Path

ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}

names = sys.argv[1:] or sorted(path.stem for path in Path(__file__).parent.glob("speed_*.py"))
failed = []
for name in names:
    print(f"## {name}\n", flush=True)
    command = [sys.executable, "-m", f"benchmarks.{name}"]
    if subprocess.run(command, env=os.environ | ONE_THREAD, check=False).returncode:
        failed.append(name)
sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
