"""The examples of README.md and docs/ work, and its links lead somewhere."""

import json
import logging
import os
import re
import runpy
import shutil
import subprocess
from contextlib import nullcontext
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import pytest
import torch

from fftune import _library

ROOT = Path(__file__).resolve().parents[2]
NATIVE = _library.FOLDER.parent
PAGES = {
    str(path.relative_to(ROOT)): path.read_text(encoding="utf-8")
    for path in [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
}
FENCE = re.compile(r"^```(.*)\n((?s:.*?))^```$", re.MULTILINE)


class Block(NamedTuple):
    page: str
    line: int
    language: str
    code: str


BLOCKS = [
    Block(page, text.count("\n", 0, fence.start()) + 2, fence[1], fence[2])
    for page, text in PAGES.items()
    for fence in FENCE.finditer(text)
]
C_BLOCKS = [block for block in BLOCKS if block.language in ("c", "cpp")]


def each(blocks):
    assert blocks
    return pytest.mark.parametrize("block", blocks, ids=[f"{block.page}:{block.line}" for block in blocks])


def succeed(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, **options)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr
    return done.stdout


def test_every_block_is_of_a_language_that_is_tested_or_is_output():
    assert {block.language for block in BLOCKS} <= {"python", "c", "cpp", "sh", "text", "cuda"}
    assert sum(text.count("```") for text in PAGES.values()) == 2 * len(BLOCKS)


@pytest.mark.parametrize("where", ["host", "gpu"])
@pytest.mark.parametrize("page", sorted({block.page for block in BLOCKS if block.language == "python"}))
def test_python_of_a_page_runs_as_one_script(page, where, request, monkeypatch, caplog, tmp_path):
    script = ""
    for block in BLOCKS:
        if (block.page, block.language) == (page, "python"):  # at the page's own line numbers
            script += "\n" * (block.line - 1 - script.count("\n")) + block.code
    if where == "gpu":
        device = request.getfixturevalue("bare_gpu")
        monkeypatch.setenv("FFTUNE_ON_DEMAND", "1000")
        if "torch.compile" in script and "fftune" not in torch.compiler.list_backends():
            from fftune._torch.backend.entry import backend  # only an installed package has the entry point

            torch._dynamo.register_backend(backend, "fftune")
    else:
        device = "cpu"
        request.getfixturevalue("fake")
        script = script.replace('"cuda"', '"cpu"')
        # Inductor takes too long here, so a compiled step runs as it is written.
        monkeypatch.setattr(torch, "compile", lambda step=lambda decorated: decorated, **_: step)
    lacks_cupy = "import cupy" in script and not (where == "gpu" and find_spec("cupy"))
    if lacks_cupy:
        script = script.replace("import cupy", "import torch as cupy")
    caplog.set_level(logging.NOTSET, "fftune.compile")  # which restores the level afterwards
    (tmp_path / "page.py").write_text(script, encoding="utf-8")
    with torch.device(device) if lacks_cupy else nullcontext():
        runpy.run_path(str(tmp_path / "page.py"))


@each([block for block in C_BLOCKS if "int main(" in block.code])
@pytest.mark.parametrize("where", ["host", "gpu"])
def test_program_builds_and_on_a_gpu_gives_the_right_answer(block, where, request, monkeypatch, tmp_path):
    if where == "gpu":
        request.getfixturevalue("bare_gpu")
    nvcc = shutil.which(os.environ.get("CUDACXX", "nvcc")) or shutil.which("/usr/local/cuda/bin/nvcc")
    if not nvcc:
        pytest.skip("needs a CUDA toolkit")
    toolkit = Path(nvcc).resolve().parents[1]
    source, program = tmp_path / f"example.{block.language}", tmp_path / "example"
    source.write_text(block.code)
    succeed(
        *(("cc", "-std=c99") if block.language == "c" else ("c++", "-std=c++11")),
        *("-pedantic-errors", "-Wall", "-Werror", source, "-o", program),
        *(f"-I{NATIVE}/include", "-idirafter", toolkit / "include"),
        *(_library.FOLDER / _library.SONAME, f"-Wl,-rpath,{_library.FOLDER}"),
        *(f"-L{toolkit}/lib64", f"-L{toolkit}/lib", "-lcudart_static", "-ldl", "-lrt", "-lpthread"),
    )
    if where == "gpu":
        monkeypatch.delenv("FFTUNE_ON_DEMAND")
        succeed(program)


@each([block for block in C_BLOCKS if "int main(" not in block.code])
def test_addition_to_the_sources_compiles(block):
    includes = (f"-I{ROOT}", f"-I{NATIVE}/include")
    succeed("c++", "-std=c++20", "-fsyntax-only", *includes, "-xc++", "-", input=block.code)


# The real command runs with no GPU and no compiler. It reads its arguments and files before it asks for
# either, so a line that gets as far as that complaint was accepted.
STAND_INS = {
    "build/bin/fftune": f"""
        errors=$(mktemp -p .)
        CUDA_VISIBLE_DEVICES= FFTUNE_NVRTC=/absent '{NATIVE}/bin/fftune' "$@" 2> $errors && exit
        cat $errors >&2
        grep -qE '^fftune: cannot (find a GPU|load NVRTC)' $errors""",
    "scripts/campaign": '[[ " $* " == *" -o "* ]] || set -- "$@" -o campaign; fftune campaign "$@"',
    "build/bin/sbatch": "echo 1",
    "build/bin/srun": '"$@"',
    "build/bin/mpirun": '"${@:3}"',
    "solver": "true",
}
# These install, build or time. They must name files, extras and options that the project has.
NOT_RUN = re.compile(r"(\w+=(\$\(.*?\)|\S+) )*(pip|cmake|python python/|build/tests/|scripts/(test|wheel))")


def require_known_words(line):
    build = (ROOT / "CMakeLists.txt").read_text() + (ROOT / "pyproject.toml").read_text()
    for path in re.findall(r"\b(?:scripts|python|plans_db)/\S+", line):
        assert (ROOT / path).exists()
    for program in re.findall(r"build/tests/bin/(\w+)", line):
        assert (ROOT / "tests" / "benchmarks" / f"{program}.cpp").exists()
    for option in re.findall(r"-D(FFTUNE_\w+)", line):
        assert f"option({option} " in build
    for extra in re.findall(r"\[(\w+)\]", line):
        assert f"\n{extra} = [" in build


@each([block for block in BLOCKS if block.language == "sh"])
def test_shell_lines_are_accepted(block, monkeypatch, tmp_path):
    def place(name):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        return tmp_path / name

    for name, text in STAND_INS.items():
        place(name).write_text(f"#!/usr/bin/env bash\n{text}\n")
        place(name).chmod(0o755)
    measured = ROOT / "tests" / "release" / "0.2" / "measured"
    for name in ("results/fftune.db", "my-gpu/fftune.db", "h100.db"):
        shutil.copy(measured.with_suffix(".db"), place(name))
    for name in ("results/plans.fftune", "my-gpu/plans.fftune", "plans_db/frozen/h100.fftune"):
        shutil.copy(measured.with_suffix(".fftune"), place(name))
    place("scripts/slurm").symlink_to(ROOT / "scripts" / "slurm")
    place("docs/results").mkdir()
    samples = {"version": 1, "library": "torch", "protocol": "eager", "gpu": "", "workloads": []}
    place("torch.json").write_text(json.dumps(samples))
    monkeypatch.setenv("PATH", str(tmp_path / "build" / "bin"), prepend=os.pathsep)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    for line in block.code.splitlines():
        if NOT_RUN.match(line):
            require_known_words(line)
        else:
            succeed("bash", "-c", line, cwd=tmp_path)


def test_workload_names_are_accepted_and_the_grammar_is_the_commands():
    command = NATIVE / "bin" / "fftune"
    names = set(re.findall(r"`(\w+-f(?:32|64)-\d[\w-]*)`", "".join(PAGES.values())))
    plain = sorted(name for name in names if "-fields" not in name)  # the others need their code
    assert len(succeed(command, "workloads", *plain).split()) == len(plain) > 0
    complaint = subprocess.run([command, "workloads", "r2c-f32"], capture_output=True, text=True).stderr
    grammar = re.search(r"KIND-\S+\]", complaint)[0]
    assert [page for page, text in PAGES.items() if "KIND-" in text] == ["docs/workloads.md"]
    assert f"\n{grammar}\n" in PAGES["docs/workloads.md"]


def test_links_lead_somewhere():
    def anchors(page):
        titles = re.findall(r"^#+ (.*)", FENCE.sub("", page.read_text(encoding="utf-8")), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}

    broken = []
    for page, text in PAGES.items():
        for path, anchor in re.findall(r"\]\(([^\s()#:]*)#?([\w-]*)\)", FENCE.sub("", text)):
            target = (ROOT / page).parent / path if path else ROOT / page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page}: {path}#{anchor}")
    assert not broken
