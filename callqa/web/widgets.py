from typing import Any

from django import forms
from django.forms.utils import flatatt
from django.urls import reverse_lazy
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe
from django.utils.text import format_lazy

# For a field whose text is masked when it is saved, whole or line by line; see `masking.js`.
MASKED = {"data-masked": reverse_lazy("masking")}
MASKED_LINES = {"data-masked": format_lazy("{}?lines", reverse_lazy("masking"))}


class LongSelect(forms.Select):
    """A select that renders hundreds of options quickly, without option groups.

    Django's own renders a template for each option.
    """

    def use_required_attribute(self, initial: Any) -> bool:
        # Django reads the choices to tell, even for an optional field, and that may be a query.
        return self.is_required and super().use_required_attribute(initial)

    def render(
        self, name: str, value: Any, attrs: dict[str, Any] | None = None, renderer: Any = None
    ) -> SafeString:
        chosen = self.format_value(value)
        options = "".join(
            f'<option value="{escape(key)}"{" selected" * (str(key) in chosen)}>'
            f"{escape(title)}</option>"
            for key, title in self.choices
        )
        attributes = flatatt(self.build_attrs(self.attrs, attrs))
        return format_html('<select name="{}"{}>{}</select>', name, attributes, mark_safe(options))
