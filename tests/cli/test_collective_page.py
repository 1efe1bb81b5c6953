"""`collective --report`, in a browser."""

from pages import PageTest

BUSIEST, FAILED_LINK = "#08254d", "#b30000"


class CollectivePageTest(PageTest):
    def picture(self, *words):
        self.call("collective", *words, "--report", "page.html")
        self.show("page.html")

    def test_a_ring_reduces_for_three_steps_and_gathers_for_three(self):
        # A quarter of 180 MB takes 1 ms on a link, and lands 1 µs later.
        self.picture("all_reduce", "--slice", 4, "--bytes", "180MB", "--algorithm", "ring")
        self.assert_says("#tiles", "Time6.01 ms", "Steps6", "24 messages", "4 of 8 directions")
        self.assert_says("#step", "4 messages of 42.9 MiB", "From 0 s to 1 ms", "reduce them",
                         "0 → 1: 42.9 MiB in 1 ms")
        self.assertIn(BUSIEST, self.page.colours("#picture"))
        self.page.press("#picture", "ArrowRight", "ArrowRight", "ArrowRight", "ArrowDown")
        self.assert_says("#now", "Step 4 of 6")
        self.assert_says("#step", "From 3 ms to 4 ms", "keep them", "Chip 1 sends", "to chip 2")
        self.page.set("#loads", "so far")
        self.assert_says("#step", "0 → 1: 172 MiB in 4 ms")
        self.page.press("#slider", "End")
        self.assert_says("#step", "0 → 1: 257 MiB in 6 ms")

    def test_a_slow_link_is_the_busiest_and_a_failed_one_is_marked(self):
        self.picture("all_gather", "--slice", "4x4", "--bytes", "1GiB", "--algorithm", "torus",
                     "--degrade", "link:5+x=0.1", "--fail", "link:10+y")
        self.assertRegex(self.page.text("#tiles"), "5 → 9|9 → 5")
        self.assert_says("#picture-legend", "slow link", "failed link")
        self.assertIn(FAILED_LINK, self.page.colours("#picture"))

    def test_every_kind_of_slice_is_drawn(self):
        for words in (["--slice", 2], ["--slice", 30, "--fabric", "mesh"], ["--slice", "1x5x1"],
                      ["--slice", "3x3x6", "--twisted"], ["--slice", "4x4", "--axes", "y"],
                      ["--slice", 12, "--device", "h100"],
                      ["--slice", "v5litepod-8", "--slices", 3]):
            with self.subTest(words):
                self.picture("all_reduce", "--bytes", "1MiB", *words)
                self.page.press("#slider", "End")
                self.assertGreater(len(self.page.colours("#picture")), 2)
        self.picture("barrier", "--slice", "4x4")
        self.assert_says("#step", "of 0 B")
        self.picture("all_reduce", "--slice", 1, "--bytes", "1MiB")
        self.assert_says("#steps", "No message")
