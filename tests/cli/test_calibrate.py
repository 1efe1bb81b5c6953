"""podsim calibrate, on times worked out by hand for the `ideal` device's rings."""

import json

from program import GIB, HOP, KIB, LINK, MIB, ProgramTest

BANDWIDTH, LATENCY, LAUNCH = 120e9, 0.4e-6, 9e-6
HEADER = "op,slice,algorithm,bytes,time_us\n"


def ring_time(ranks, size, latency=LATENCY):
    """An all-gather takes p - 1 rounds, each moving a p-th of the data one hop."""
    return LAUNCH + (ranks - 1) * (latency + size / ranks / BANDWIDTH)


def row(ranks, size, slowdown=1, **parameters):
    time_us = slowdown * ring_time(ranks, size, **parameters) * 1e6
    return f"all_gather,{ranks},ring,{size},{time_us:.6f}\n"


SWEEP = "".join(row(ranks, size) for ranks in (4, 16) for size in (KIB, MIB, GIB))


class CalibrateTest(ProgramTest):
    def calibrate(self, text, *flags, device="ideal"):
        return self.ask("calibrate", self.save("times.csv", text), "--device", device, *flags)

    def assert_parameters(self, answer, *wanted, tolerance=1e-3):
        for parameter, want in zip(answer["figures"].values(), wanted, strict=True):
            self.assert_near(parameter["after"], want, tolerance)


class Fitting(CalibrateTest):
    def held(self, answer):
        return [key for key, parameter in answer["figures"].items() if parameter["held"]]

    def test_recovers_the_parameters_behind_the_rows(self):
        answer = self.calibrate(HEADER + SWEEP)
        self.assert_parameters(answer, BANDWIDTH, LATENCY, LAUNCH)
        self.assertEqual(self.held(answer), [])
        self.assert_near(answer["rows"][0]["predicted_s"]["before"], 3 * (HOP + KIB / 4 / LINK))
        self.assert_near(answer["median_error"]["large"]["before"], BANDWIDTH / LINK - 1, 0.01)
        self.assertLess(answer["median_error"]["small"]["after"], 1e-3)

    def test_outliers_hardly_move_the_parameters_and_are_marked(self):
        text = HEADER + SWEEP + row(8, GIB, slowdown=10) + row(8, KIB, slowdown=0.01)
        self.assert_parameters(self.calibrate(text), BANDWIDTH, LATENCY, LAUNCH, tolerance=0.01)
        shown = self.call("calibrate", "times.csv", "--device", "ideal").stdout
        self.assertEqual(shown.count("outlier"), 2)

    def test_large_sizes_set_only_the_bandwidth(self):
        answer = self.calibrate(HEADER + row(4, GIB) + row(8, 4 * GIB))
        self.assertEqual(self.held(answer), ["link_latency_s", "launch_overhead_s"])
        self.assert_parameters(answer, BANDWIDTH, HOP, 0)

    def test_one_small_size_sets_only_the_launch(self):
        answer = self.calibrate(HEADER + row(4, KIB, latency=HOP))
        self.assertEqual(self.held(answer), ["link_bytes_per_s", "link_latency_s"])
        self.assert_parameters(answer, LINK, HOP, LAUNCH, tolerance=0.01)

    def test_one_slice_cannot_tell_latency_from_launch(self):
        answer = self.calibrate(HEADER + row(4, KIB) + row(4, MIB) + row(4, GIB))
        self.assertEqual(self.held(answer), ["link_latency_s"])
        self.assert_parameters(answer, BANDWIDTH, HOP, LAUNCH + 3 * (LATENCY - HOP))

    def test_a_row_can_be_compared_without_being_fitted(self):
        answer = self.calibrate("fit," + HEADER + "no," + row(4, GIB))
        self.assert_parameters(answer, LINK, HOP, 0)
        self.assertFalse(answer["rows"][0]["fit"])
        self.assertIsNone(answer["median_error"]["small"]["after"])

    def test_the_model_file_predicts_the_rows_and_names_its_source(self):
        self.calibrate(HEADER + row(4, KIB) + row(4, GIB), "--out", "ours.json")
        model = json.loads((self.folder / "ours.json").read_text())
        self.assertIn("times.csv", model["link_bandwidth"]["source"])
        self.assertNotIn("times.csv", model["link_latency"]["source"])
        answer = self.ask("collective", "all_gather", "--device", "ours.json", "--slice", 4,
                          "--bytes", "1MiB", "--algorithm", "ring")
        self.assert_near(answer["results"][0]["time_s"], ring_time(4, MIB), 1e-3)


class Reading(CalibrateTest):
    def test_units_may_be_in_cells_or_headings(self):
        for text in ("op,slice,bytes,time\npermute,4,1.5MiB,2.5ms\n",
                     "time_s,size,shape,operation\n0.0025,1572864,4,ppermute\n",
                     "Op,Slice,Size (MiB),Time (µs)\npermute,4,1.5,2500\n",
                     "Our runs\r\n\r\nop;slice;size_MiB;TIME_MS\r\npermute;4;1,5;2,5\r\n"):
            with self.subTest(text):
                (read,) = self.calibrate(text)["rows"]
                self.assertEqual(read["bytes"], 1.5 * MIB)
                self.assert_near(read["measured_s"], 2.5e-3)

    def test_axes_may_be_described_in_words(self):
        teams = {"the 16-long axis (has wraparound)": "y", "one axis of 8": "x", "all chips": "all"}
        rows = "".join(f"v5litepod,8x16,barrier,{team},,20\n" for team in teams)
        answer = self.calibrate("version,slice_shape,op,axis_or_group,bytes,time_us\n" + rows,
                                device="v5e")
        self.assertEqual([read["axes"] for read in answer["rows"]], list(teams.values()))

    def test_every_unused_row_and_column_is_listed(self):
        reasons = {
            "v4,,permute,4,,1KiB,5us": "other than ideal",
            ",hbm,copy,4,,1KiB,5us": 'kind "hbm"',
            ",,all_gahter,4,,1KiB,5us": 'did you mean "all_gather"',
            ",,permute,4 cores,,1KiB,5us": "slice: ",
            ",,permute,4,all 32 cores,1KiB,5us": "axes: ",
            ",,permute,4,the 5-long axis,1KiB,5us": "axes: ",
            ",,permute,4,,,5us": "bytes: ",
            ",,permute,4,,1.5,5us": "not whole",
            ",,permute,4,,1KiB,": "gives no time",
            ",,permute,4,,1KiB,5": "unit",
            ",,permute,4,,1KiB,0s": "from 1 ns",
            ",,permute,4,,1KiB,5us,me,extra": "more cells",
            ",,permute,1,,1KiB,5us": "no link",
        }
        text = "\n".join(["device,kind,op,slice,axes,bytes,time,who", *reasons,
                          "ideal,collective,permute,4,,1KiB,5us,me"])
        answer = self.calibrate(text)
        self.assertEqual((len(answer["rows"]), answer["ignored_columns"]), (1, ["who"]))
        shown = self.call("calibrate", "times.csv", "--device", "ideal").stdout
        pairs = zip(answer["skipped"], reasons.values(), strict=True)
        for line, (skip, reason) in enumerate(pairs, start=2):
            self.assertEqual(skip["line"], line)
            self.assertIn(reason, skip["reason"])
            self.assertIn(f"line {line}: {skip['reason']}", shown)

    def test_bad_files_are_refused_and_nothing_is_written(self):
        for text, saying in (("", "times.csv"),
                             (HEADER, "no usable row"),
                             (HEADER + "all_gather,4,ring,1KiB,soon\n" * 2, "line 2-3: time: "),
                             ("op,slice,bytes,time_min\n", "times.csv:1: has no time column"),
                             ("op,slice,bytes,time_us,time_s\n", "both give the time"),
                             (HEADER + "a,b,c,d,e\n" * 10001, "limit of 10,000 rows")):
            with self.subTest(saying):
                self.assert_refused("calibrate", self.save("times.csv", text), "--device", "ideal",
                                    "--out", "ours.json", saying=saying)
                self.assertFalse((self.folder / "ours.json").exists())

    def test_bad_flags_are_refused(self):
        self.save("times.csv", HEADER + row(4, GIB))
        for words, saying in (("times.csv", "--device is required"),
                              ("times.csv --device v5q", "--device: unknown device"),
                              ("absent.csv --device ideal", "absent.csv"),
                              ("times.csv --device ideal --out ./times.csv", "would replace")):
            self.assert_refused("calibrate", *words.split(), saying=saying)
