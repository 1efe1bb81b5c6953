"""What the tests of pages share: one browser for all the tests of a class."""

import sys
from pathlib import Path

from program import ProgramTest

sys.path.append(str(Path(__file__).resolve().parents[1]))
from browser import Browser  # noqa: E402

HOSTILE = ["</script><script>alert(1)</script>", "<img src=x onerror=alert(1)>", "<!--<script>",
           "\"'&amp;`${x}\\", "__proto__", "%DATA% @script@ é名😀 007"]


class PageTest(ProgramTest):
    @classmethod
    def setUpClass(cls):
        cls.page = Browser()
        cls.addClassCleanup(cls.page.close)

    def tearDown(self):
        self.assert_clean()

    def show(self, path, **window):
        self.assert_clean()
        self.page.open(self.folder / path, **window)
        self.assert_clean()

    def assert_clean(self):
        """The script has not failed, printed a mistake, or let anything stick out of the page."""
        problems, self.page.problems = self.page.problems, []
        self.assertEqual(problems, [])
        self.assertNotRegex(self.page.on("body", "it.textContent.split('{\"')[0]"),
                            r"NaN|undefined|Infinity|\[object|\bnull\b")
        self.assertFalse(self.page.on("html", "it.querySelector('[d*=NaN], [points*=NaN]')"))
        self.assertLessEqual(self.page.on("html", "it.scrollWidth - it.clientWidth"), 0)

    def assert_says(self, selector, *texts):
        shown = self.page.on(selector, "it.checkVisibility() ? it.textContent : ''")
        for text in texts:
            self.assertIn(text, shown)

    def assert_no_markup_from_names(self):
        self.assertEqual(self.page.value("[document.scripts.length, document.images.length]"),
                         [2, 0])

    def cut_labels(self):
        """The texts that stick out of the side of their plot."""
        return self.page.value("""[...document.querySelectorAll('svg.plot text')].filter(text => {
            const [own, plot] = [text, text.closest('svg')].map(it => it.getBoundingClientRect());
            return own.width > 0 && (own.left < plot.left - 2 || own.right > plot.right + 2);
        }).map(text => text.textContent)""")

    def count(self, selector):
        return self.page.value(f"document.querySelectorAll('{selector}').length")
