"""Installs the build that $PODSIM belongs to."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from program import PODSIM, ProgramTest

BUILD = PODSIM.parent


def shell(*words, **options):
    """Returns the output of a command that must succeed."""
    done = subprocess.run(list(map(str, words)), stdin=subprocess.DEVNULL, capture_output=True,
                          encoding="utf-8", check=False, **options)
    assert done.returncode == 0, f"{words}: {done.stdout}{done.stderr}"
    return done.stdout


class InstalledTest(ProgramTest):
    """The tests of a class share the tree at `prefix`, which is not where it was installed."""

    @classmethod
    def setUpClass(cls):
        if "PODSIM_SANITIZE:BOOL=ON" in (BUILD / "CMakeCache.txt").read_text(encoding="utf-8"):
            raise unittest.SkipTest("a sanitized build is not for installing")
        folder = tempfile.TemporaryDirectory(prefix="podsim-install-")
        cls.addClassCleanup(folder.cleanup)
        cls.prefix = cls.install(Path(folder.name))

    @classmethod
    def install(cls, folder):
        # Naming the one component preserves the manifest of the user's own installation.
        manifest = BUILD / "install_manifest_Unspecified.txt"
        shell("cmake", "--install", BUILD, "--prefix", folder / "first", "--component",
              "Unspecified", env={**os.environ, "DESTDIR": ""})
        manifest.unlink(missing_ok=True)
        return (folder / "first").rename(folder / "moved")
