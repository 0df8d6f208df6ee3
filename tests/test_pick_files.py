import pytest

from askless import read_orders
from askless.catalogue.pick_files import parse_quantities
from askless.errors import InputError


@pytest.fixture
def read(tmp_path):
    def orders(text, **options):
        (tmp_path / "list.csv").write_text(text, "utf-8")
        return read_orders(tmp_path / "list.csv", **options)

    return orders


@pytest.mark.parametrize(
    "text",
    [
        "order,product,quantity\n7,007,2\n8,tea,1\n",
        "Picks for Monday\n\nAuftrag;Bezeichnung;Artikelnummer;Menge\n7;Milch;007;2,00\n;;;\n8;tea;;1\n",
        "Qty\tSKU\tOrder #\tBin\n1\t007\t7\tA3\n1\t007\t\tA3\n1.0\ttea\t8\tB1\n",
        "reference,sku\n7,007\n8,tea\n\uff17,007\n",
    ],
)
def test_a_file_is_read_however_it_is_laid_out(read, text):
    assert read(text) == {"7": {"007": 2}, "8": {"tea": 1}}
    assert read(text, reference="8") == {"8": {"tea": 1}}


def test_a_file_of_one_order_is_given_its_reference(read):
    assert read("sku,qty\ntea,2\n", reference="7") == {"7": {"tea": 2}}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("sku,qty\ntea,2\n", "no column `order`"),
        ("order,sku,how many\n7,tea,2\n", "No column holds the quantities"),
        ("order,qty\n7,2\n", "No column holds the products"),
        ("order,sku,qty,quantity\n7,tea,2,3\n", "mean the same"),
        ("order,sku,qty\n", "no rows"),
        ("order,sku,qty\n,tea,1\n", "Row 2 has no order"),
        ("order,sku,qty\n7,tea,2\nTotal,,2\n", "Row 3 has no product"),
        *((f"order,sku,qty\n7,tea,{cell}\n", "Row 2 has the quantity") for cell in ("", "-1", "1.5", "1.000")),
    ],
)
def test_what_would_have_to_be_guessed_is_refused(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_typed_quantities_add_up():
    assert parse_quantities(["tea=2", "tea", "a=b", "a=2=3"]) == {"tea": 3, "a=b": 1, "a=2": 3}
