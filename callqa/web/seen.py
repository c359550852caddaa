"""A change names the version that its page showed, and is refused if that is out of date."""

import hashlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from django import forms
from django.db import transaction
from django.db.models import Model
from django.http import HttpRequest

from callqa.locks import exclusive
from callqa.refusal import Refusal


def version_of(*shown: object) -> str:
    """A short fingerprint of what a page shows. The page sends it back as `seen`."""
    return hashlib.sha256(repr(shown).encode()).hexdigest()[:16]


def require_unchanged(seen: str | None, version: str, subject: str) -> None:
    """Refuse a change to something that is no longer as it was seen. Hold its lock."""
    if seen is not None and seen != version:
        raise Refusal(
            f"{subject} has changed since your page showed it, so nothing was saved."
            " Please look at it again."
        )


@contextmanager
def locked_for_saving(
    request: HttpRequest, model: type[Model], row: int | None = None
) -> Iterator[None]:
    """Load, check and save a form within the block, or two saves at once would both pass.

    With `row`, the block is a transaction, and whatever else changes that row waits too.
    """
    with ExitStack() as held:
        if request.method == "POST":
            # By name, since settings have no row to lock until they are first saved.
            held.enter_context(exclusive(f"form-{model._meta.label_lower}", wait=True))
            if row:
                held.enter_context(transaction.atomic())
                # With `no_key`, others can still store rows that refer to it.
                model._default_manager.select_for_update(no_key=True).filter(pk=row).first()
        yield


class SeenMixin(forms.BaseForm):
    """For a form that edits stored values, so that an old page cannot undo a newer change.

    Its view must use it within `locked_for_saving`.
    """

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        stored = [(name, _plain(value)) for name, value in sorted(self.initial.items())]
        self.fields["seen"] = forms.CharField(
            initial=version_of(stored), required=False, widget=forms.HiddenInput
        )

    def full_clean(self) -> None:
        super().full_clean()
        if self.data.get("seen") not in (None, self.fields["seen"].initial):
            self.add_error(
                None,
                "Someone has changed this since you opened the page, so nothing was saved."
                " Open it again to see their version.",
            )


def _plain(value: object) -> object:
    if isinstance(value, list):
        return sorted(str(each.pk if isinstance(each, Model) else each) for each in value)
    return value
