"""The page of an audit, as a browser would parse it."""

from html.parser import HTMLParser
from xml.etree import ElementTree

import pyarrow as pa
import pyarrow.parquet as pq

import creak

ELEMENTS = """html head meta title style body main header section div p h1 h2 h3 h4 ul li b i span time code
    details summary figure table thead tbody tr th td"""
ATTRIBUTES = "lang charset name content http-equiv class style title datetime open colspan aria-hidden"


def text_of(page):
    """Fails on anything that could run or fetch."""
    parser, parts = HTMLParser(), []

    def check(element, attributes):
        assert element in ELEMENTS.split() and set(dict(attributes)) <= set(ATTRIBUTES.split())

    parser.handle_starttag, parser.handle_data = check, parts.append
    parser.feed(page)
    assert "url(" not in page and "@import" not in page
    return "".join(parts)


def test_every_fixture_has_a_page(testdata):
    for folder in "corrupt", "tolerated", "writers":
        report = creak.verify(testdata / folder)
        assert len(ElementTree.fromstring(report.junit()).findall(".//testcase")) == len(report.files)
        assert text_of(report.html()).count("What to do") == sum(file.verdict != "ok" for file in report.files)


def test_names_stay_text_and_values_stay_out(tmp_path):
    name = "\"'><script>alert(1)<&amp;"
    pq.write_table(pa.table({name: ["a secret"]}), tmp_path / name)
    page = creak.verify(tmp_path / name).html()
    assert text_of(page).count(name) == 3 and "secret" not in page


def test_the_picture_of_a_wide_file_is_small_and_shows_the_damage(tmp_path):
    path = tmp_path / "wide"
    pq.write_table(pa.table({f"c{number}": [number] for number in range(10_000)}), path, write_page_checksum=True)
    data = bytearray(path.read_bytes())
    data[pq.read_metadata(path).row_group(0).column(9_000).data_page_offset - 1] ^= 1
    path.write_bytes(data)
    page = creak.verify(path).html()
    assert len(page) < 50_000 and "<th class=hit>c9000<td class=x>" in page
    assert "10,000 columns, of which 24 are shown" in text_of(page)
