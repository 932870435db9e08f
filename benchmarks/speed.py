"""Time the package beside its peers, and the lessons as a student meets them. Prints Markdown.

python benchmarks/speed.py --coil FOLDER            every part
python benchmarks/speed.py lessons scaling          only these, which need no COIL-100
"""

import argparse
import os
import platform
import runpy
from importlib.metadata import version
from pathlib import Path

PARTS = ("peers", "browser", "lessons", "scaling")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all by default")
    parser.add_argument("--coil", type=Path, help="the COIL-100 folder; downloaded by default")
    given = parser.parse_args()
    if set(given.parts) - set(PARTS):
        parser.error(f"the parts are {', '.join(PARTS)}")
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "scipy", "matplotlib"))
    print(f"{platform.system()}, {os.cpu_count()} cores")
    print(f"Python {platform.python_version()}, {libraries}")
    for part in given.parts or PARTS:
        report = runpy.run_path(str(Path(__file__).with_name(f"speed_{part}.py")))["report"]
        print(f"\n## {part.capitalize()}\n", flush=True)
        report(*[given.coil] if part == "peers" else [])


if __name__ == "__main__":
    main()
