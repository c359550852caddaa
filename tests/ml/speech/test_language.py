import pytest

from ml.speech.language import language_of_text


@pytest.mark.parametrize(
    ("text", "stated", "expected"),
    [
        ("Gracias por llamar al banco. | Buenos días, quiero pagar mi factura.", "en", "es"),
        (
            "How can I help? | No hablo inglés. | Claro, ¿me da el número de la tarjeta?",
            "en",
            "es",
        ),
        ("Bonjour, je voudrais payer ma facture, s'il vous plaît.", "en", "fr"),
        ("您好，我想支付账单", "en", "zh"),
        ("Thank you for calling, how can I help you today? | I have lost my card.", "de", "en"),
        (
            "Maria Garcia Lopez, Calle Mayor 12. | Okay, thanks. | Juan Hernandez Rodriguez.",
            "en",
            "en",
        ),
        ("Name please | Oluwaseun Adebayo Ogunleye | ok | Chukwuemeka Nwachukwu", "en", "en"),
        ("Hi | Grzegorz Brzęczyszczykiewicz | Thanks | Szczebrzeszyn", "en", "en"),
        ("pls help abt my acct thx | k np", "en-GB", "en-GB"),
        ("[CARD] 4539 1488 | Ok.", "es", "es"),
        ("", "en", "en"),
    ],
)
def test_only_text_that_is_plainly_in_another_language_overrules(text, stated, expected):
    assert language_of_text(text.split(" | "), stated) == expected
