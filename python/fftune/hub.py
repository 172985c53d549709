"""Writes this package and a plan table as a kernel that Hugging Face's `kernels` library can load."""

import argparse
import base64
import hashlib
import json
import shutil
import sys
import tempfile
from pathlib import Path

from . import _library

_VARIANT = Path("build", "torch-cuda")
_INDEX_LENGTH_OFFSET = 44  # in a table: see docs/reference/formats.md


def _copy_package(table: Path, variant: Path) -> None:
    package = Path(__file__).parent
    library = variant / _library.FOLDER.relative_to(package.absolute())
    plans = library / "fftune" / "plans"
    plans.mkdir(parents=True)
    left_out = shutil.ignore_patterns("native", "__pycache__", Path(__file__).name)
    shutil.copytree(package, variant, ignore=left_out, copy_function=shutil.copyfile, dirs_exist_ok=True)
    shutil.copyfile(_library.FOLDER / _library.SONAME, library / _library.SONAME)
    shutil.copyfile(table, plans / "plans.fftune")


def _write_metadata(variant: Path, architectures: set[int]) -> None:
    files = {
        str(path.relative_to(variant)): base64.b64encode(hashlib.sha256(path.read_bytes()).digest()).decode()
        for path in sorted(variant.rglob("*"))
        if path.is_file()
    }
    metadata = {
        "name": "fftune",
        # The loader makes this the module's name, so different contents must not share it.
        "id": "_fftune_cuda_" + hashlib.sha256(json.dumps(files).encode()).hexdigest()[:12],
        "version": 1,
        "license": "Apache-2.0",
        "python-depends": [],
        # A variant's name cannot say which cards its plans suit. This does, and the loader checks it.
        "backend": {"type": "cuda", "archs": [f"{sm // 10}.{sm % 10}" for sm in sorted(architectures)]},
        "digest": {"algorithm": "sha256", "files": files},
    }
    (variant / "metadata.json").write_text(json.dumps(metadata, indent=2) + "\n")


def _write(table: Path, repository: Path) -> None:
    _library.Table(table)  # which refuses a damaged or newer one
    with table.open("rb") as file:
        file.seek(_INDEX_LENGTH_OFFSET)
        index = json.loads(file.read(int.from_bytes(file.read(4), "little")))
    gpus = [entry["gpu"] for entry in index["entries"]]
    variant = repository / _VARIANT
    if variant.exists():
        raise FileExistsError(f"{variant} exists; remove it, or choose another folder")
    variant.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=variant.parent) as scratch:
        draft = Path(scratch, variant.name)
        _copy_package(table, draft)
        _write_metadata(draft, {gpu["architecture"] for gpu in gpus})
        draft.rename(variant)
    for card in sorted({f"{gpu['name']} (sm_{gpu['architecture']})" for gpu in gpus}):
        print(f"holds plans for {card}", file=sys.stderr)


def _main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m fftune.hub",
        description=__doc__,
        epilog="example: python -m fftune.hub campaign/plans.fftune -o my-kernel",
    )
    parser.add_argument("table", type=Path, help="a table from `fftune campaign` or `fftune export`")
    parser.add_argument("-o", "--output", type=Path, required=True, help=f"the folder that gets {_VARIANT}")
    arguments = parser.parse_args()
    try:
        _write(arguments.table, arguments.output)
    except OSError as error:
        parser.error(str(error))
    print(arguments.output / _VARIANT)


if __name__ == "__main__":
    _main()
