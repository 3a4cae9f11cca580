"""With TOSASHAPE_COMPILE=1, a wheel also holds the modules that pyproject.toml lists, compiled with mypyc."""

import os
import shutil
import tomllib
from contextlib import chdir
from pathlib import Path

from setuptools import Distribution, Extension, setup
from setuptools.command.bdist_wheel import bdist_wheel

TOOLS = tomllib.loads(Path("pyproject.toml").read_text())["tool"]
STAGE = Path("build/mypyc").absolute()


def extensions() -> list[Extension]:
    from mypyc.build import mypycify  # pip installs it only after a first run of this file

    # mypy needs the folders as they are installed, and an sdist has no links.
    folders = TOOLS["setuptools"]["package-dir"]
    shutil.rmtree(STAGE, ignore_errors=True)
    for package, folder in folders.items():
        links = shutil.ignore_patterns(*folders.values()) if package == "tosashape" else None
        shutil.copytree(folder, STAGE / package.replace(".", "/"), ignore=links)
    files = [f"tosashape/{module.replace('.', '/')}.py" for module in TOOLS["tosashape"]["compiled"]]
    with chdir(STAGE):
        return mypycify(
            ["--ignore-missing-imports", "--follow-imports=silent", *files],
            opt_level="1",
            debug_level="0",
            group_name="tosashape.compiled",
            target_dir=str(STAGE / "c"),
        )


class CompiledWheel(bdist_wheel):
    def run(self) -> None:
        self.distribution.ext_modules = extensions()
        super().run()


class ForOnePlatform(Distribution):
    def has_ext_modules(self) -> bool:
        return True


if os.environ.get("TOSASHAPE_COMPILE") == "1":
    setup(
        setup_requires=["mypy>=2.5"], ext_modules=[], distclass=ForOnePlatform, cmdclass={"bdist_wheel": CompiledWheel}
    )
else:
    setup()
