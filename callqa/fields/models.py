import hashlib
import unicodedata

from django.db import models

# One for each of the centre's fields. A column is quicker to filter and group by than JSON.
FIELD_COLUMNS = tuple(f"field_{slot}" for slot in range(1, 9))
LONGEST_VALUE = 100
LONGEST_TITLE = 40
# What call records write for nothing. In a filter, "-" asks for the calls without a value.
NO_VALUE = "-"
EMPTY_CELLS = ("", NO_VALUE, "null", r"\n")


def tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).split())[:LONGEST_VALUE].rstrip()


def header_key(header: str) -> str:
    """The same for "Wrap-up code", "wrap_up_code" and "WrapUpCode"."""
    key = tidy(header).casefold()
    return "".join(filter(str.isalnum, key)) or key


class CallField(models.Model):
    """A column of the phone system's call records that an admin has chosen."""

    header = models.CharField(max_length=255)
    title = models.CharField(max_length=LONGEST_TITLE)
    # Its name in addresses and the API. It stays when the title changes.
    key = models.SlugField(max_length=60, unique=True, allow_unicode=True)
    # Which of `FIELD_COLUMNS` holds it.
    column = models.CharField(max_length=10, unique=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.title

    @property
    def name(self) -> str:
        """The name of its filter."""
        return f"field_{self.key}"

    def value_id(self, text: str) -> int | None:
        """The id of a value, whatever its capitals and spaces. None for an empty cell.

        It is a hash, so that writers and filters need no lookup, and two writers cannot disagree.
        """
        if (key := tidy(text).casefold()) in EMPTY_CELLS:
            return None
        digest = hashlib.sha256(f"{self.pk}:{key}".encode(errors="replace")).digest()
        return int.from_bytes(digest[:8]) >> 1


class FieldValue(models.Model):
    """How a value was first spelled. It is deleted when no call has it any more."""

    id = models.BigIntegerField(primary_key=True)
    field = models.ForeignKey(CallField, models.CASCADE, related_name="values")
    text = models.CharField(max_length=LONGEST_VALUE)

    def __str__(self) -> str:
        return self.text


class Details(models.Model):
    """The columns that filters read. Queue entries and report facts both have them.

    `details.py` derives them. Empty and None mean that it is not known.
    """

    direction = models.CharField(max_length=10, blank=True)
    duration = models.FloatField(null=True)
    reason = models.ForeignKey(
        "reasons.Reason",
        models.DO_NOTHING,
        null=True,
        related_name="+",
        db_index=False,
        db_constraint=False,
    )
    # At the end of the call.
    mood = models.CharField(max_length=8, blank=True)
    resolution = models.CharField(max_length=10, blank=True)
    # Open or closed, as in ",complaint,vulnerable,".
    alert_keys = models.TextField(blank=True)

    satisfaction = models.FloatField(null=True)
    recommendation = models.FloatField(null=True)
    was_repeated = models.BooleanField(null=True)
    is_repeat = models.BooleanField(null=True)

    # Ids of `FieldValue`s.
    field_1 = models.BigIntegerField(null=True)
    field_2 = models.BigIntegerField(null=True)
    field_3 = models.BigIntegerField(null=True)
    field_4 = models.BigIntegerField(null=True)
    field_5 = models.BigIntegerField(null=True)
    field_6 = models.BigIntegerField(null=True)
    field_7 = models.BigIntegerField(null=True)
    field_8 = models.BigIntegerField(null=True)

    class Meta:
        abstract = True


DETAIL_COLUMNS = tuple(field.attname for field in Details._meta.fields)
