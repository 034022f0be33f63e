"""Files as people save and paste them give the same result as clean ones, or name the cause."""

import bz2
import gzip
import io
import json
import lzma
import subprocess
import tarfile
import zipfile

import pytest
from sample_files import FAULTS, FLOWS, JOBS, OUTPUTS, SAMPLES

PLACES = {"file", "files", "line", "first_line", "last_line", "column", "findings"}


def essence(result):
    """All but where things stand in the file, with the codes of the findings."""
    codes = [finding["code"] for finding in result["findings"]]
    return codes, json.loads(json.dumps(result), object_hook=lambda each: {
        key: value for key, value in each.items() if key not in PLACES})


def assert_read_alike(railyard, name, forms):
    sample = SAMPLES[name]
    clean = essence(sample.run(railyard, sample.text))
    for form, change in forms.items():
        assert essence(sample.run(railyard, change(sample.text))) == clean, form


def each_line(before="", after=""):
    return lambda text: "".join(f"{before}{line}{after}\n" for line in text.splitlines())


def in_two(text, between):
    middle = text.index("\n") + 1
    return between(text[:middle].encode()) + between(text[middle:].encode())


SAVED = {
    "a byte order mark": lambda text: "\ufeff" + text,
    "two files with marks, joined": lambda text: in_two(text, lambda part: b"\xef\xbb\xbf" + part),
    "Windows": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "PowerShell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 without a mark": lambda text: text.encode("utf-16-be"),
    "line ends converted twice": lambda text: text.replace("\n", "\r\r\n"),
    "old Mac": lambda text: text.replace("\n", "\r"),
    "colours": each_line("\x1b[1;32m", "\x1b(B\x1b[m\x1b[K"),
    "a terminal's title and modes": lambda text: "\x1b]0;ada@gpu001: ~\a\x1b[?2004l" + text,
    "gzip": lambda text: gzip.compress(text.encode()),
    "two gzip files, joined": lambda text: in_two(text, gzip.compress),
}


@pytest.mark.parametrize("name", SAMPLES)
def test_however_it_was_saved(railyard, name):
    assert_read_alike(railyard, name, SAVED)


PASTED = {
    "prompts": lambda text: f"Last login: today\n[root@gpu001 ~]# ./run\n{text}[root@gpu001 ~]# \n",
    "a long banner": lambda text: "Authorised use only\n" * 40 + text + "ada@login1:~$ exit\n",
    "a Markdown fence": lambda text: f"```\n{text}```\n",
}
STAMPED = {stamp: each_line(stamp) for stamp in (
    "2027-03-01T14:06:12.1234567Z ", "[2027-03-01 14:06:12] ", "Mar 01 14:06:12 ", "14:06:12 ")}


@pytest.mark.parametrize("name", [*OUTPUTS, "plan.json"])
def test_a_tools_output_in_a_terminal_or_a_ci_log(railyard, name):
    assert_read_alike(railyard, name, PASTED | STAMPED)


def test_sacct_in_a_terminal(railyard):
    assert_read_alike(railyard, "sacct.txt", PASTED)


@pytest.mark.parametrize("name", ["spec.yaml", "config.json", "faults.json", "bill.csv",
                                  "runs.csv"])
def test_a_document_that_was_copied_from_a_chat(railyard, name):
    pasted = {"chat": lambda text: "```json\n" + text.replace("  ", "\u00a0\u00a0") + "```\n"}
    assert_read_alike(railyard, name, pasted)


def test_a_spec_in_json_that_opens_with_a_comment(railyard):
    spec = '// Ours\n{"cluster": {"gpu": "h100-sxm", "hosting": "nebius", "nodes": 2}}'
    assert railyard.json("plan", railyard.write("spec.json", spec))["cluster"]["nodes"] == 2


def markdown(text):
    header, *rows = (f"| {line.replace(',', ' | ')} |\n" for line in text.splitlines())
    return header + "|:---" * (header.count("|") - 1) + "|\n" + "".join(rows)


SPREADSHEETS = {
    "semicolons": lambda text: text.replace(",", ";"),
    "decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "tabs and decimal commas": lambda text: text.replace(",", "\t").replace(".", ","),
    "titles and empty rows": lambda text: "sep=,\nMarch,,\n,,\n" + text.replace("\n", "\n,,\n"),
    "a header in capitals": lambda text: text.replace(text.split()[0], text.split()[0].upper()),
    "Markdown": markdown,
}


@pytest.mark.parametrize("name", ["runs.csv", "collectives.csv", "flows.csv"])
def test_a_table_from_a_spreadsheet(railyard, name):
    assert_read_alike(railyard, name, SPREADSHEETS)


def test_each_column_tells_how_to_read_its_own_numbers(railyard):
    # The version's point says nothing of the times.
    versions = {"versions": lambda text: each_line("2.1;")(
        text.replace(",", ";").replace(".", ",")).replace("2.1", "version", 1)}
    assert_read_alike(railyard, "flows.csv", versions)


@pytest.mark.parametrize("name, text", [
    ("flows.csv", "src;dst;bytes;start_s\n0;1;1000;1.375\n"),
    ("flows.csv", "src\tdst\tbytes\tstart_s\n0\t1\t1000\t1,375\n"),
    ("bill.csv", "BilledCost;BillingCurrency\n1.375;USD\n"),
])
def test_a_number_that_reads_two_ways_is_not_guessed(railyard, name, text):
    [error] = SAMPLES[name].run(railyard, text, code=2)["findings"]
    assert error["line"] == 2 and "decimals or thousands" in error["message"] + error["remedy"]


@pytest.mark.parametrize("text, words", [
    (FLOWS.replace("\n1,", "\n#REF!,"), "`#REF!`"),
    (FLOWS.replace("start_s", "Start (ms)"), "start_(ms)"),
    ("src,dst,bytes\n", "no rows")])
def test_no_flow_and_no_start_is_passed_over(railyard, text, words):
    assert words in SAMPLES["flows.csv"].run(railyard, text, code=2)["findings"][0]["message"]


def test_sizes_with_their_units(railyard):
    units = {"units": lambda text: text.replace("2500000", "2.5 MB").replace("4096", "4096 B")}
    assert_read_alike(railyard, "flows.csv", units)


def test_a_header_of_sacct_in_words(railyard):
    worded = {"words": lambda text: text.replace("JobID", "Job Id").replace("cTRES", "c_TRES")}
    assert_read_alike(railyard, "sacct.txt", worded)


@pytest.mark.parametrize("spelling", [
    "{d}.03.2027 00:00", "3/{d}/2027 12:00\u202fAM", "Sun, {d} Mar 2027 00:00:00 GMT",
    "March {d}th, 2027", "2027-03-{d} 01:00:00,000+01:00"])
def test_dates_as_people_spell_them(railyard, spelling):
    def respelt(text):
        for day in (14, 15):
            text = text.replace(f"2027-03-{day}T00:00:00", spelling.format(d=day))
        return text
    assert respelt(JOBS) != JOBS
    assert_read_alike(railyard, "sacct.txt", {spelling: respelt})


@pytest.mark.parametrize("origin", [20_878, 46_447], ids=["1970", "spreadsheet"])
def test_a_fault_log_that_counts_days_from_long_ago(railyard, origin):
    later = [event | {"event_time": event["event_time"] + origin} for event in FAULTS]
    assert_read_alike(railyard, "faults.json", {origin: lambda text: json.dumps(later)})


@pytest.mark.parametrize("stamp", ["[Mo Mär  1 14:06:12 2027]", "[lun. mars  1 14:06:12 2027]",
                                   "[月  3月  1 14:06:12 2027]", "[févr. 1 14:06]"])
def test_a_kernel_log_in_another_language(railyard, stamp):
    result = SAMPLES["kernel-log"].run(railyard, f"{stamp} eth0: link is up\n" * 3)
    assert (result["format"], result["findings"]) == ("kernel-log", [])


def test_one_stray_byte_spoils_no_other_name(railyard):
    mixed = {"mixed": lambda text: b"# 20\xb0C \x81\n" + text.encode()}
    assert_read_alike(railyard, "bill.csv", mixed)


@pytest.fixture(scope="module")
def locales(tmp_path_factory):
    """A folder of locales with a decimal comma, and in Turkish an `i` that is not that of `I`."""
    folder = tmp_path_factory.mktemp("locales")
    for name, characters in (("de_DE", "UTF-8"), ("tr_TR", "ISO-8859-9")):
        locale = f"{name}.{characters}"
        subprocess.run(["localedef", "-i", name, "-f", characters, folder / locale], check=True)
        settings = {"LOCPATH": str(folder), "LC_ALL": locale}
        assert subprocess.check_output(["locale", "decimal_point"], env=settings) == b",\n"
    return folder


@pytest.mark.parametrize("name", ["spec.yaml", "flows.csv", "bill.csv", "nccl-tests"])
def test_any_locale_and_any_path(railyard, monkeypatch, locales, name):
    monkeypatch.setenv("LOCPATH", str(locales))
    sample = SAMPLES[name]
    clean = essence(sample.run(railyard, sample.text))
    (railyard.folder / "März 2027").mkdir()
    railyard.write(f"März 2027/試験 {name}", sample.text)
    for locale in ("C", "de_DE.UTF-8", "tr_TR.ISO-8859-9"):
        monkeypatch.setenv("LC_ALL", locale)
        assert essence(sample.run_on(railyard, f"März 2027/試験 {name}")) == clean


def zipped(*names):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name in names:
            archive.writestr(name, FLOWS)
    return packed.getvalue()


def tarred():
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("flows.csv"))
    return packed.getvalue()


NOT_TEXT = {
    "an Excel workbook": zipped("[Content_Types].xml", "xl/workbook.xml"),
    "a zip archive": zipped("flows.csv"),
    "a tar archive": tarred(),
    "bzip2": bz2.compress(FLOWS.encode()),
    "xz": lzma.compress(FLOWS.encode()),
    "a PDF": b"%PDF-1.7\n1 0 obj\n",
    "a Parquet file": b"PAR1\x15\x04\x15\x00",
    "a picture": b"\x89PNG\r\n\x1a\n\0\0",
    "rich text": b"{\\rtf1\\ansi model: llama3-8b}",
    "binary": bytes(range(255, -1, -1)),
}


@pytest.mark.parametrize("name", ["spec.yaml", "config.json", "runs.csv", "flows.csv", "bill.csv",
                                  "faults.json", "plan.json", "nccl-tests"])
def test_what_is_not_text_is_named(railyard, name):
    for words, content in NOT_TEXT.items():
        [error] = SAMPLES[name].run(railyard, content, code=2)["findings"]
        assert error["code"] == "not-text" and words in error["message"]


@pytest.mark.parametrize("name", ["spec.yaml", "runs.csv", "flows.csv", "plan.json", "nccl-tests"])
def test_a_folder_is_named(railyard, name):
    (railyard.folder / "saved").mkdir()
    [error] = SAMPLES[name].run_on(railyard, "saved", code=2)["findings"]
    assert "is a folder" in error["message"]


def test_a_web_page_in_place_of_a_file_is_named(railyard):
    [error] = SAMPLES["config.json"].run(railyard, "<!doctype html>\n<html>", code=2)["findings"]
    assert "web page" in error["remedy"]


@pytest.mark.parametrize("name", ["kernel-log", "flows.csv"])
def test_zero_bytes_from_a_crash_are_located(railyard, name):
    text = SAMPLES[name].text * 5000
    [error] = SAMPLES[name].run(railyard, text + "\0" * 99 + text, code=2)["findings"]
    assert "zero bytes" in error["message"] and error["line"] == text.count("\n") + 1


def test_text_after_a_gzip_file_is_not_dropped(railyard):
    bill = SAMPLES["bill.csv"]
    joined = gzip.compress(bill.text.encode()) + bill.text.encode()
    assert "damaged" in bill.run(railyard, joined, code=2)["findings"][0]["message"]
