"""What the tests of pages share: one browser for all the tests of a class."""

import itertools
import json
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

    def settle(self, wait_ms=0):
        """Charts that are out of sight are drawn a moment after the others."""
        self.page.value(f"new Promise(done => setTimeout(done, {wait_ms}))")

    def assert_clean(self):
        """The script has not failed, printed a mistake, or let anything stick out of the page."""
        self.settle()
        self.assertEqual(self.page.take_problems(), [])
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
                         [3, 0])

    def lines(self, selector):
        """The layers of a chart, as (label, points). A gap is left out."""
        self.settle()
        return self.page.on(selector, """Chart.getChart(it).data.datasets.map(({label, data}) =>
            [label, data.map(({x, y}) => [x, y]).filter(point => !isNaN(point[1]))])""")

    def layers(self, selector, label):
        return [points for name, points in self.lines(selector) if name == label and points]

    def levels(self, title):
        """The values that each line of a chart over time takes in turn."""
        lines = self.lines(f"canvas[aria-label={json.dumps(f'{title} over time')}]")
        return {name: [y for y, _ in itertools.groupby(round(y, 6) for _, y in points)]
                for name, points in lines}

    def cut_labels(self):
        """The labels and titles that stick out of the side of their chart."""
        self.settle()
        return self.page.value("""Object.values(Chart.instances).flatMap(({ctx, width, scales}) => {
            ctx.font = `bold ${Chart.helpers.toFont(Chart.defaults.font).string}`;
            const {x} = scales;
            const texts = [...x.ticks.map((tick, i) => [tick.label, x.getPixelForTick(i)]),
                           [x.options.title.text, (x.left + x.right) / 2]];
            return texts.filter(([text, at]) => text &&
                0.45 * ctx.measureText(text).width > Math.min(at, width - at) + 2);
        })""")

    def count(self, selector):
        return self.page.value(f"document.querySelectorAll('{selector}').length")
