from urllib.parse import urlsplit

from django import forms
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from callqa.accounts import audit
from callqa.accounts.access import Request, for_roles
from callqa.notices.models import Delivery, Webhook
from callqa.reviews.announcing import notices_of


class WebhookForm(forms.ModelForm[Webhook]):
    url = forms.URLField(label="Address", max_length=500, assume_scheme="https")

    class Meta:
        model = Webhook
        fields = ["url", "call_scored", "review_submitted", "alert_raised"]


def inbox(request: Request) -> HttpResponse:
    page = Paginator(notices_of(request.user), 50).get_page(request.GET.get("page"))
    # Read out first, so that this one time the page still shows which are new.
    shown = [notice.pk for notice in page]
    request.user.notices.filter(pk__in=shown, is_read=False).update(is_read=True)
    return render(request, "notices/inbox.html", {"page": page})


@for_roles("admin")
def webhooks(request: Request) -> HttpResponse:
    form = WebhookForm(request.POST or None)
    if form.is_valid():
        _record(request, "Added", form.save())
        return redirect("notices:webhooks")
    deliveries = Delivery.objects.select_related("webhook")
    context = {
        "form": form,
        "webhooks": Webhook.objects.all(),
        "page": Paginator(deliveries, 30).get_page(request.GET.get("page")),
    }
    return render(request, "notices/webhooks.html", context)


@require_POST
@for_roles("admin")
def delete_webhook(request: Request, pk: int) -> HttpResponse:
    webhook = get_object_or_404(Webhook, pk=pk)
    webhook.delete()
    _record(request, "Removed", webhook)
    return redirect("notices:webhooks")


def _record(request: Request, verb: str, webhook: Webhook) -> None:
    # The rest of such an address is often its secret.
    host = urlsplit(webhook.url).hostname
    audit.record(request.user, audit.Action.SETTINGS, f"{verb} a webhook to {host}")
