"""Builds the packages, and tries each as a user would: in a fresh environment, in a real kernel.

    python scripts/check_packages.py                 # the wheel, built from the sdist
    python scripts/check_packages.py sdist git --python python3.14

`wheel` and `sdist` hold the working tree. `git` installs the last commit.
"""

import argparse
import os
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
ROUTES = ("wheel", "sdist", "git")
# These would lend the fresh environment something from outside it.
INHERITED = ("PYTHONPATH", "VIRTUAL_ENV", "JUPYTER", "OCL_ICD", "ONEAPI", "SYCL_", "LD_LIBRARY")


def run(*command, **options):
    if status := subprocess.run(command, **options).returncode:
        sys.exit(f"failed with status {status}: {' '.join(map(str, command))}")


def require(condition, complaint):
    if not condition:
        sys.exit(f"failed: {complaint}")


def git_files(*kinds):
    command = ["git", "ls-files", "-z", "--exclude-standard", *kinds]
    names = subprocess.check_output(command, cwd=CHECKOUT, text=True).split("\0")
    return {name for name in names if (CHECKOUT / name).is_file()}


def build_sdist(folder):
    run(sys.executable, "-P", "-m", "build", "--quiet", "--sdist", "--outdir", folder, CHECKOUT)
    (sdist,) = folder.glob("*.tar.gz")
    with tarfile.open(sdist) as archive:
        held = {name.partition("/")[2] for name in archive.getnames()} - {"PKG-INFO"}
    junk = held - git_files("--cached", "--others")
    require(not junk, f"the sdist holds junk: {sorted(junk)}")
    needed = {name for name in git_files("--cached") if "/" in name and not name.startswith(".")}
    require(needed <= held, f"the sdist lacks {sorted(needed - held)}")
    print(f"{sdist.name}: {len(held)} files, {sdist.stat().st_size / 1e6:.1f} MB", flush=True)
    return sdist


def build_wheel(sdist, environment):
    environment.pip("wheel", "--no-deps", "--wheel-dir", environment.folder, sdist)
    (wheel,) = environment.folder.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        held = [Path(name) for name in archive.namelist() if ".dist-info/" not in name]
    junk = [str(path) for path in held if is_junk(path)]
    require(not junk, f"the wheel holds junk: {junk}")
    print(f"{wheel.name}: {len(held)} files, {wheel.stat().st_size / 1e6:.1f} MB", flush=True)
    return wheel


def is_junk(path):
    return (
        not path.parts[0].startswith(("sycl_widgets", "pytest_sycl_widgets"))
        or any(part.startswith(".") or part == "__pycache__" for part in path.parts)
        or ("notebooks" in path.parts and path.suffix != ".ipynb")
    )


class Environment:
    """A virtual environment that has a Jupyter kernel already, and is never activated."""

    def __init__(self, python, folder):
        self.folder, self.prefix = folder, folder / "venv"
        self.variables = {k: v for k, v in os.environ.items() if not k.startswith(INHERITED)}
        for name in ("JUPYTER_DATA_DIR", "JUPYTER_CONFIG_DIR", "IPYTHONDIR", "SYCL_WIDGETS_CACHE"):
            self.variables[name] = str(folder / name.lower())
        run(python, "-m", "venv", self.prefix)
        self.pip("install", "ipykernel")

    def python(self, *arguments):
        run(self.prefix / "bin/python", *arguments, cwd=self.folder, env=self.variables)

    def pip(self, *arguments):
        self.python("-m", "pip", "--quiet", "--disable-pip-version-check", *arguments)

    def kernel_settings(self):
        """The content of every file that could change what a kernel does."""
        places = [self.prefix / "share/jupyter/kernels", self.prefix / "etc/ipython"]
        paths = [path for place in places for path in place.rglob("*")]
        paths += self.prefix.glob("lib/*/site-packages/*.pth")
        paths += self.prefix.glob("etc/jupyter/*")
        return {str(p.relative_to(self.prefix)): p.read_bytes() for p in paths if p.is_file()}


def check(route, python, sdist):
    with tempfile.TemporaryDirectory(prefix="sycl-widgets-") as folder:
        environment = Environment(python, Path(folder))
        before = environment.kernel_settings()
        if route == "wheel":
            environment.pip("install", build_wheel(sdist, environment))
        else:
            environment.pip("install", sdist if route == "sdist" else f"git+{CHECKOUT.as_uri()}")

        changed = {name for name, _ in before.items() ^ environment.kernel_settings().items()}
        require(changed == {"share/jupyter/kernels/sycl/kernel.json"}, f"it changed {changed}")
        tutorials = sorted(path.name for path in CHECKOUT.glob("notebooks/*.ipynb"))
        environment.python("-I", CHECKOUT / "scripts/try_installed.py", *tutorials)

        environment.pip("uninstall", "--yes", "sycl_widgets")
        require(environment.kernel_settings() == before, "uninstalling left a kernel behind")
    print(f"{route}: passed", flush=True)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("routes", nargs="*", metavar="|".join(ROUTES), help="default: wheel")
    parser.add_argument("--python", default=sys.executable, help="default: this one")
    arguments = parser.parse_args()
    routes = arguments.routes or ["wheel"]
    if not set(routes) <= set(ROUTES):
        parser.error(f"choose from {', '.join(ROUTES)}")
    with tempfile.TemporaryDirectory(prefix="sycl-widgets-") as folder:
        sdist = build_sdist(Path(folder)) if set(routes) != {"git"} else None
        for route in routes:
            check(route, arguments.python, sdist)


if __name__ == "__main__":
    main()
