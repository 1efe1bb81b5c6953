"""What `cmake --install` and the Debian package give stands on its own."""

import json
import os
import re
import shutil
import subprocess
import unittest

from installation import BUILD, InstalledTest, shell
from program import ROOT

# Covers its first two arguments with empty folders, and runs the rest.
HIDE = 'mount -t tmpfs none "$1" && mount -t tmpfs none "$2" && shift 2 && exec "$@"'
UNSHARE = ["unshare", "--mount", *(["--map-root-user"] if os.geteuid() else [])]

PROJECT = """cmake_minimum_required(VERSION 3.20)
project(user C)
find_package(podsim 0.1 REQUIRED)
add_executable(user all_reduce.c)
target_link_libraries(user PRIVATE podsim::podsim)
"""


class Tree(InstalledTest):
    MAN_PAGE = "share/man/man1/podsim.1"
    ZSH = "share/zsh/site-functions/_podsim"

    def setUp(self):
        super().setUp()
        self.program = self.prefix / "bin/podsim"
        self.doc = self.prefix / "share/doc/podsim"

    def flags(self, *which):
        folder = next(self.prefix.rglob("podsim.pc")).parent
        return shell("pkg-config", *which, "podsim",
                     env={**os.environ, "PKG_CONFIG_LIBDIR": str(folder)}).split()

    def assert_sums_without_the_simulator(self, program):
        """The example's chips are 0, 3, 4, 5 and 6."""
        self.assertEqual(shell(program).count("holds 18"), 5)
        self.assertNotRegex(shell("ldd", program), r"simgrid|gsl|jansson|stdc\+\+")

    def test_it_has_every_part(self):
        for path in (self.MAN_PAGE, self.ZSH, "share/bash-completion/completions/podsim",
                     "share/fish/vendor_completions.d/podsim.fish",
                     "share/podsim/scenario.schema.json", "share/doc/podsim/README.md"):
            self.assertGreater((self.prefix / path).stat().st_size, 0)
        for source, copy, pattern in ((ROOT / "src", self.prefix, "include/podsim/*.h"),
                                      (ROOT, self.doc, "docs/*.md"),
                                      (ROOT, self.doc, "scenarios/*/*.json")):
            self.assertEqual({path.name for path in copy.glob(pattern)},
                             {path.name for path in source.glob(pattern)})

    def test_no_file_names_the_source_or_the_build(self):
        trees = re.compile(rb"(?<![\w./}-])(%s|%s)[/\0]" % (re.escape(bytes(ROOT)),
                                                            re.escape(bytes(BUILD))))
        for path in self.prefix.rglob("*"):
            content = path.read_bytes() if path.is_file() else b""
            if bytes(ROOT) in content or bytes(BUILD) in content:
                self.assertIsNone(trees.search(content), path)

    def test_it_runs_with_the_checkout_gone(self):
        hidden = [*UNSHARE, "sh", "-c", HIDE, "-", BUILD, ROOT]
        if subprocess.run([*hidden, "true"], capture_output=True).returncode != 0:
            self.skipTest("this user may not hide folders in a mount namespace")
        self.assertEqual(shell(*hidden, "ls", "-A", ROOT), "")
        shell(*hidden, self.program, "init", cwd=self.folder)
        summary = shell(*hidden, self.program, "run", "starter.json", "--json", "--out", "out",
                        cwd=self.folder)
        self.assertEqual(json.loads(summary)["jobs"]["completed"], 11)
        self.assertIn("<script", (self.folder / "out/report.html").read_text(encoding="utf-8"))

    def test_a_plug_in_builds_against_its_headers_and_loads(self):
        shell("cc", "-shared", "-fPIC", *self.flags("--cflags"),
              self.doc / "examples/plugins/backfill.c", "-o", self.folder / "backfill.so")
        summary = shell(self.program, "run", self.doc / "scenarios/starter.json", "--json",
                        "--plugin", self.folder / "backfill.so", "--set=scheduler.queue=backfill")
        self.assertEqual(json.loads(summary)["jobs"]["completed"], 11)

    def test_a_program_links_through_pkg_config(self):
        shell("cc", self.doc / "examples/all_reduce.c", *self.flags("--cflags", "--libs"),
              "-o", self.folder / "user")
        self.assert_sums_without_the_simulator(self.folder / "user")
        self.assertEqual(["podsim", *self.flags("--modversion")],
                         shell(self.program, "--version").split())

    def test_a_program_links_through_find_package(self):
        self.save("CMakeLists.txt", PROJECT)
        shutil.copy(self.doc / "examples/all_reduce.c", self.folder)
        shell("cmake", "-S", ".", "-B", "build", f"-DCMAKE_PREFIX_PATH={self.prefix}",
              *(["-GNinja"] if shutil.which("ninja") else []), cwd=self.folder)
        shell("cmake", "--build", self.folder / "build")
        self.assert_sums_without_the_simulator(self.folder / "build/user")


@unittest.skipUnless(shutil.which("dpkg"), "this is not Debian")
class Package(Tree):
    MAN_PAGE = "share/man/man1/podsim.1.gz"
    ZSH = "share/zsh/vendor-completions/_podsim"

    @classmethod
    def install(cls, folder):
        shell("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder, cwd=folder,
              umask=0o077)
        cls.package = next(folder.glob("podsim_*.deb"))
        shell("dpkg-deb", "--extract", cls.package, folder / "root")
        return folder / "root/usr"

    def test_it_depends_on_the_libraries_that_the_program_loads(self):
        depends = shell("dpkg-deb", "--field", self.package, "Depends")
        for name in ("libc6", "libstdc++6", "libsimgrid", "libgsl", "libjansson", "zlib1g",
                     "libglib2.0", "libicu", "libprotobuf-c"):
            self.assertIn(name, depends)
        self.assertNotIn("-dev", depends)

    def test_root_owns_its_files_and_all_may_read_them(self):
        for line in shell("dpkg-deb", "--contents", self.package).splitlines():
            self.assertRegex(line, r"^(drwxr-xr-x|-rwxr-xr-x|-rw-r--r--) root/root ")
