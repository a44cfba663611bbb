"""The Python module, by itself and in a real Jupyter kernel. The programs are those on the PATH."""

import html
import json
import tempfile
import unittest
from pathlib import Path

import numpy
import warpdial
from jupyter_client.manager import start_new_kernel

SCALE = """
__global__ void scale(const float* in, float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = 2 * in[i];
}"""
RACE = """__global__ void shift(int* out) {
  __shared__ int s[64];
  s[threadIdx.x] = threadIdx.x;
  out[threadIdx.x] = s[63 - threadIdx.x];
  if (threadIdx.x == 0) printf("<b>$1 and $2</b>");
}"""


def conflict(result):
    return max(one["wavefronts"] / one["ideal_wavefronts"] for one in result["accesses"] if "wavefronts" in one)


class Module(unittest.TestCase):
    def test_a_knob_is_a_keyword_or_is_set(self):
        self.assertEqual(conflict(warpdial.trace("transpose")), 32)
        for options in ({"padding": 1}, {"set": {"padding": 1}}, {"set": "padding=1"}, {"set": ["padding=1", "n=64"]}):
            self.assertEqual(conflict(warpdial.trace("transpose", **options)), 1, options)

    def test_a_result_is_the_json(self):
        result = warpdial.run("copy", block=(128,), device="h100")
        self.assertEqual(json.loads(json.dumps(result))["launch"]["block"], [128, 1, 1])
        self.assertEqual(result["timing"]["origin"], "recorded")
        self.assertIn("recorded", repr(result))

    def test_arrays_go_in_and_come_out(self):
        values = numpy.arange(200, dtype="float32")[::2]
        arguments = {"in": values, "out": numpy.zeros_like(values), "n": numpy.int64(100)}
        result = warpdial.trace(SCALE, args=arguments, block=32, grid=4, all_blocks=True)
        self.assertEqual(result["verdict"], "clean")
        numpy.testing.assert_array_equal(result.arrays["out"], 2 * values)

    def test_a_fault_is_a_result_and_a_users_text_stays_text(self):
        result = warpdial.trace(RACE, block=64, grid=1)
        self.assertEqual((result.status, result["findings"][0]["kind"]), (1, "race"))
        page = result._repr_html_()
        self.assertIn(html.escape("<b>$1 and $2</b>"), page)
        self.assertIn("data:image/png", page)

    def test_what_cannot_be_served_names_its_cause(self):
        with self.assertRaisesRegex(warpdial.WarpdialError, "missing"):
            warpdial.trace("__global__ void k() { missing(); }")
        with self.assertRaisesRegex(warpdial.WarpdialError, "paddding"):
            warpdial.trace("transpose", paddding=1)

    def test_a_picture_and_a_run_can_be_saved(self):
        result = warpdial.trace("transpose", padding=2)
        with tempfile.TemporaryDirectory(suffix=" é") as folder:
            result.plot("banks", theme="dark").save(Path(folder, "banks.svg"))
            self.assertIn("2-way", Path(folder, "banks.svg").read_text())
            result.save(Path(folder, "run.warpdial"))
            self.assertEqual(conflict(warpdial.trace(Path(folder, "run.warpdial"))), 2)

    def test_sweeps_and_values(self):
        points = warpdial.sweep("transpose", over={"padding": range(3)}, device="h100")
        self.assertEqual([point["values"]["padding"] for point in points["points"]], [0, 1, 2])
        self.assertIn("padding = 2", points._repr_html_())
        values = warpdial.inspect(SCALE, at=4, print="i", block=4, grid=1)
        self.assertEqual(values["values"]["i"], [0, 1, 2, 3])

    def test_the_results_of_other_commands_draw_themselves(self):
        for result, words in (
            (warpdial.command("list"), "transpose"),
            (warpdial.command("doctor"), "NVRTC"),
            (warpdial.command("devices"), "h100"),
            (warpdial.command("lesson", "copy"), "warpdial run copy"),
            (warpdial.sweep("copy", over={"block.x": [2048, 64]}, device="h100"), "over the limit"),
            (warpdial.inspect(SCALE, who="out[1]", block=4, grid=1), "[1, 0, 0]"),
        ):
            self.assertIn(words, repr(result))
            self.assertIn(words, result._repr_html_())


class Notebook(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        manager, cls.client = start_new_kernel(extra_arguments=["--HistoryManager.enabled=False"])
        cls.addClassCleanup(manager.shutdown_kernel, now=True)
        cls.addClassCleanup(cls.client.stop_channels)

    def shown_by(self, cell):
        shown = {}

        def keep(message):
            shown.update(message["content"].get("data", {}))
            if message["msg_type"] == "error":
                shown["error"] = "\n".join(message["content"]["traceback"])

        self.client.execute_interactive(cell, output_hook=keep, timeout=120)
        return shown

    def setUp(self):
        self.assertEqual(self.shown_by("import numpy, warpdial"), {})

    def test_a_cell_runs_on_the_notebooks_arrays(self):
        self.shown_by("x = numpy.arange(8, dtype='float32')")
        page = self.shown_by(f"%%warpdial --arg in=x --arg out=x --arg n=8 --block 8 --grid 1{SCALE}")["text/html"]
        self.assertIn("global store of out", page)
        self.assertIn("data:image/png", page)
        self.assertEqual(self.shown_by("float(_.arrays['out'].sum())")["text/plain"], "56.0")

    def test_lines_are_numbered_as_in_the_cell(self):
        self.assertIn("lines 4, 5", self.shown_by(f"%%warpdial trace --block 64\n{RACE}")["text/plain"])

    def test_an_error_has_no_stack(self):
        error = self.shown_by("%%warpdial\n__global__ void k() { missing(); }")["error"]
        self.assertIn("missing", error)
        self.assertNotIn("running.py", error)
        self.assertNotIn("driver", error)

    def test_a_cell_with_a_main_is_a_program(self):
        cell = '#include <cstdio>\n__global__ void k() { printf("hello"); }\n'
        cell += "int main() { k<<<1, 1>>>(); cudaDeviceSynchronize(); "
        cell += 'fputs("oops", stderr); }'
        self.assertIn("<pre>hello\noops</pre>", self.shown_by(f"%%warpdial --device h100\n{cell}")["text/html"])
