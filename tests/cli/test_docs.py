"""Every link of the manual leads to a file and a heading, and so does every mention in the code."""

import re
import unittest

from program import ROOT

PAGES = [*ROOT.glob("*.md"), *(page for folder in ("docs", "scenarios", "models", "examples")
                               for page in (ROOT / folder).rglob("*.md"))]
SOURCES = [path for folder in ("analysis", "cli", "examples", "models", "packaging", "scenarios",
                               "sim", "src", "support", "validation")
           for path in (ROOT / folder).rglob("*") if path.suffix in (".c", ".h", ".js", ".py")]


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text(encoding="utf-8"))


def anchors(page):
    """As GitHub makes them from the headings."""
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
            for heading in re.findall(r"(?m)^#+ (.*)", prose(page))}


def is_broken(folder, link):
    name, _, anchor = link.partition("#")
    return not (folder / name).exists() or anchor and anchor not in anchors(folder / name)


class Links(unittest.TestCase):
    def test_between_pages(self):
        links = [(page, page.name + link if link.startswith("#") else link) for page in PAGES
                 for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose(page))]
        self.assertGreater(len(links), 100)
        self.assertEqual([f"{page.name}: {link}" for page, link in links
                          if is_broken(page.parent, link)], [])

    def test_from_the_code(self):
        links = [(path, link) for path in SOURCES + list(ROOT.glob("scenarios/**/*.json"))
                 for link in re.findall(r"(?<![\w/])docs/[\w-]+\.md(?:#[\w-]+)?",
                                        path.read_text(encoding="utf-8"))]
        self.assertGreater(len(links), 5)
        self.assertEqual([f"{path.name}: {link}" for path, link in links
                          if is_broken(ROOT, link)], [])
