from django.db import models


class ChanceBlock(models.Model):
    """The chances of a run of consecutive call ids. `chances.py` knows the format."""

    number = models.BigIntegerField(primary_key=True)
    packed = models.BinaryField()

    def __str__(self) -> str:
        return f"chances of block {self.number}"
