"""Publishing a default model, and recalculating the published sheet in IronCalc and LibreOffice."""

import re
import shutil
import tempfile
from pathlib import Path
from zipfile import ZipFile

import ironcalc

import xlnn
from benchmarks.commands import XLNN, process, seconds, show, write_workbook

STORED_RESULT = re.compile(rb"(?<=</f>)<v[^>]*>[^<]*</v>")


def without_results(path):
    """A copy whose formulas a program has to compute."""
    copy = path.with_stem(path.stem + "-bare")
    with ZipFile(path) as package, ZipFile(copy, "w") as out:
        for part in package.infolist():
            out.writestr(part, STORED_RESULT.sub(b"", package.read(part)))
    return copy


def recalculate(path, folder):
    book = ironcalc.load_from_xlsx(str(path), "en", "UTC")
    show("  recalculate every row in IronCalc", seconds(book.evaluate))
    if soffice := shutil.which("soffice"):
        profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
        convert = [soffice, profile, "--headless", "--convert-to", "csv", "--outdir", folder]
        show("  start LibreOffice, open, recalculate and export", process(*convert, without_results(path)))


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        trained, shared = folder / "trained.xlsx", folder / "shared.xlsx"
        data = write_workbook(folder / "data.xlsx", 3_000)
        process(*XLNN, "train", data, "--target", "y", "--out", trained, repeats=1)
        model = xlnn.load(trained)
        features = model.preparation.input_spans[-1].stop
        print(f"{len(model.members)} networks, {model.weight_count:,} weights, {features} features")
        for rows in 1, 1_000:
            data = write_workbook(folder / f"{rows}.xlsx", rows)
            taken = process(*XLNN, "publish", trained, "--data", data, "--out", shared, fresh=shared)
            show(f"publish with --data of {rows:,}, as {shared.stat().st_size / 1e6:.1f} MB", taken)
            recalculate(shared, folder)


if __name__ == "__main__":
    main()
