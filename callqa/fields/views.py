from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from callqa.accounts.access import Request, for_roles
from callqa.fields import choosing
from callqa.fields.models import FIELD_COLUMNS, LONGEST_TITLE, LONGEST_VALUE, CallField, header_key
from callqa.reviews.forms import ActionForm


class ColumnForm(ActionForm):
    header = forms.CharField(label="Column", max_length=LONGEST_VALUE)


class TitleForm(ActionForm):
    title = forms.CharField(label="Name", max_length=LONGEST_TITLE)


@for_roles("admin")
def fields(request: Request) -> HttpResponse:
    if request.method == "POST":
        field = choosing.add_field(ColumnForm(request.POST).values()["header"], request.user)
        messages.success(request, f'Added "{field}". Stored calls are getting it, newest first.')
        return redirect("fields:fields")
    columns = choosing.columns_in_records()
    chosen = [(f, columns.pop(header_key(f.header), None)) for f in CallField.objects.all()]
    context = {
        "chosen": chosen,
        "columns": sorted(columns.values(), key=lambda column: bool(column.objection)),
        "most": len(FIELD_COLUMNS),
        "sampled": choosing.SAMPLED_CALLS,
        "is_filling": choosing.filling().exists(),
    }
    return render(request, "fields/fields.html", context)


@require_POST
@for_roles("admin")
def rename(request: Request, pk: int) -> HttpResponse:
    field = get_object_or_404(CallField, pk=pk)
    choosing.rename_field(field, TitleForm(request.POST).values()["title"], request.user)
    messages.success(request, "Renamed the field.")
    return redirect("fields:fields")


@require_POST
@for_roles("admin")
def remove(request: Request, pk: int) -> HttpResponse:
    field = get_object_or_404(CallField, pk=pk)
    choosing.remove_field(field, request.user)
    messages.success(request, f'Removed "{field}".')
    return redirect("fields:fields")
