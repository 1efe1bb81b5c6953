"""`collective --report`, in a browser."""

from pages import PageTest

BUSIEST, FAILED_LINK = "#08254d", "#b30000"
WHOLE, EMPTY = "#0072b2", "#f2f4f7"
# Of a cell with so many 64ths, between its palest and sky blue.
SHADES = ["#" + "".join(f"{int(pale + (sky - pale) * part / 64 + 0.5):02x}"
                        for pale, sky in ((0xe3, 0x56), (0xf1, 0xb4), (0xfa, 0xe9)))
          for part in range(1, 64)]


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

    def cells(self, columns, chip):
        """What the box of details says of each cell in a chip's row."""
        width, height = self.page.on("#pieces", "[it.clientWidth, it.clientHeight]")
        texts = []
        for column in range(columns):
            x, y = 82 + 42 * column, 36 + 31 * chip
            self.page.mouse("Moved", "#pieces", x / width, y / height)
            texts.append(self.page.on("#tooltip", "it.lastChild.textContent"))
        return texts

    def test_a_ring_shows_which_piece_moves_and_what_is_summed(self):
        self.picture("all_reduce", "--slice", 4, "--bytes", "180MB", "--algorithm", "ring")
        self.assertRegex(self.page.text("#step"), r"piece \d, of chip 0")
        self.page.type_key("ArrowRight")  # with no click before it
        self.assertRegex(self.page.text("#step"), r"piece \d, summed over chips 0, 3")
        self.assertCountEqual(self.cells(4, 2), ["Summed over chip 2"] * 2 +
                              ["Summed over chips 1–2", "Summed over chips 0–2"])
        self.page.press("#slider", "End")
        self.assertEqual(self.cells(4, 2), ["Summed over chips 0–3"] * 4)

    def test_every_algorithm_ends_with_all_the_data_where_it_belongs(self):
        for operation, algorithm in (("all_reduce", "torus"), ("all_reduce", "direct"),
                                     ("all_reduce", "tree"), ("all_gather", "torus"),
                                     ("all_gather", "halving_doubling"), ("all_to_all", "pairwise"),
                                     ("broadcast", "tree")):
            with self.subTest(operation=operation, algorithm=algorithm):
                self.picture(operation, "--slice", "4x4", "--bytes", "1MiB", "--algorithm",
                             algorithm)
                self.page.press("#slider", "End")
                colours = self.page.colours("#pieces")
                self.assertIn(WHOLE, colours)
                self.assertEqual([it for it in colours if it in (EMPTY, *SHADES)], [])

    def test_all_of_a_chips_messages_are_drawn_on_the_first_screen(self):
        self.call("collective", "all_to_all", "--slice", "4x4x4", "--bytes", "1MiB", "--algorithm",
                  "direct", "--report", "page.html")
        self.show("page.html", height=720)
        self.assertLessEqual(self.page.on("#steps", "it.getBoundingClientRect().bottom"), 720)
        self.assertEqual(self.page.on("#picture", """{
            let bows = 0;
            it.getContext('2d').quadraticCurveTo = () => bows++;
            document.getElementById('loads').dispatchEvent(new Event('change'));
            return bows;
        }"""), 63)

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
